// The files that blobs are read from, unpacked, with each file in an archive as one more.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "client/cli/input/files.h"
#include "client/formats/input.h"

namespace fk20::cli {

struct InputFile {
  std::string name;  // As messages show it: "slots/9.json", or "slots.tar/9.json".
  std::string relative_path;
  bool is_one_of_many = false;  // It lies in a folder or an archive, or other files are named.
  bool is_pipe = false;
};

struct SourceVisitor {
  std::function<absl::Status(const InputFile&, formats::Input&)> on_file;
  // Gets the error of a file or an archive that cannot be read, and returns OK to go on.
  std::function<absl::Status(absl::Status)> on_error = [](absl::Status error) { return error; };
  std::function<void(std::string)> on_warning = [](std::string) {};
  ReadHooks hooks;
  std::span<const std::string> exclude;
};

// True if a pattern of --exclude matches some of the path's names, in a row.
bool IsExcluded(std::string_view path, std::span<const std::string> patterns);

// Ends at the first error that the visitor returns.
absl::Status ForEachSource(std::span<const File> files, const SourceVisitor& visitor);

}  // namespace fk20::cli
