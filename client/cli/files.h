// Reading and writing files. A file that cannot be read is INVALID_ARGUMENT, and one that cannot be
// written is FAILED_PRECONDITION.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/input.h"

namespace fk20::cli {

struct FileList {
  std::vector<std::string> paths;
  std::optional<uint64_t> bytes = 0;  // Of them all. Unknown if one is a pipe.
};

// Replaces each folder by the files below it, in natural order (2 before 10), without hidden ones.
absl::StatusOr<FileList> ListFiles(std::span<const std::string> arguments);

// A path as messages show it: with no control characters, and "standard input" for "-".
std::string DisplayName(const std::string& path);

// "-" is standard input. `on_read` learns the size of each piece that is read.
formats::Input OpenInput(const std::string& path, std::function<void(size_t)> on_read);

// All of a file of at most 1 MiB.
absl::StatusOr<std::string> ReadSmallFile(const std::string& path);

// A file that appears whole, on Commit, or not at all. Standard output, a pipe or a device is
// written as the bytes come. Only one Output may exist at a time.
class Output {
 public:
  // An empty path, or "-", is standard output.
  static absl::StatusOr<std::unique_ptr<Output>> Open(const std::string& path);

  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  bool IsTerminal() const;
  absl::Status Write(std::string_view bytes);
  absl::Status Commit();

 private:
  explicit Output(std::string name) : name_(std::move(name)) {}

  absl::Status OpenPath(const std::string& path);
  absl::Status Failure() const;  // From errno.

  const std::string name_;
  int descriptor_ = -1;
  std::string destination_;
  std::string temporary_;  // Empty unless it exists and is ours to remove.
};

}  // namespace fk20::cli
