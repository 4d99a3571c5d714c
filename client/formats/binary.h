// Tells the binary containers apart, and reads them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "client/formats/input.h"
#include "client/formats/item.h"
#include "client/formats/reader.h"

namespace fk20::formats {

struct BinaryReader {
  const ReadOptions& options;
  const ItemSink& sink;
  // For messages: the number of the next blob, and the text that the bytes come from, if they do.
  size_t first_blob = 0;
  std::string spelling;

  // Takes all of `input`.
  absl::Status Read(Input& input) const;

  // The same for a value of hex or base64. One that is a blob is left spelled.
  absl::Status ReadValue(std::string text) const;

  absl::Status Emit(Bundle bundle) const;
};

// A new one is a small file that defines it, and its place in binary.cc's list.
struct Container {
  bool (*matches)(Input& input);  // It only peeks.
  absl::Status (*read)(const BinaryReader& reader, Input& input);
};

extern const Container kSszBlock, kSszBlockContents, kSszBundle, kSszBundleInPayload, kSszColumns,
    kSszSidecars, kPrysmColumns;

// True for the hex of one blob, with its "0x". The digits are not looked at.
bool HasSizeOfHexBlob(std::string_view text);

}  // namespace fk20::formats
