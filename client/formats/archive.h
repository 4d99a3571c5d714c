// Looks through gzip, zstd, xz, snappy and tar, as a stream.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "client/formats/input.h"

namespace fk20::formats {

inline constexpr int kMaxPackingDepth = 4;

struct ArchiveVisitor {
  // `member` is the file's relative path within the archives around it, with no ".." and with
  // control characters escaped. It is empty if there are none. Its error ends the reading, and is
  // returned as it is.
  std::function<absl::Status(const std::string& member, Input& content)> on_file;
  // For a link or a device, whose content is not there to be read.
  std::function<void(const std::string& member)> on_special;
};

// Visits `input` itself, unpacked, or else each file in it but the hidden ones. Damage to the
// packing is the content's status(), or an INVALID_ARGUMENT that begins with `name`.
absl::Status ForEachMember(std::string_view name, Input& input, const ArchiveVisitor& visitor);

}  // namespace fk20::formats
