// Writing files. One that cannot be written is FAILED_PRECONDITION.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace fk20::cli {

// A file that appears whole, on Commit, or not at all. A descriptor that is open already, a pipe or
// a device is written as the bytes come.
class Output {
 public:
  // An empty path, or "-", is standard output. A signal removes the temporary file, so only one
  // Output from here may have one at a time.
  static absl::StatusOr<std::unique_ptr<Output>> Open(const std::string& path);

  // One of many results, whose folders it makes. The temporary file's name follows from `path`, so
  // a run that resumes takes over what a killed one left.
  static absl::StatusOr<std::unique_ptr<Output>> OpenResult(const std::string& path);

  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  // An error if the output is a terminal.
  absl::Status ExpectBinary() const;
  bool is_terminal() const { return is_terminal_; }

  absl::Status Write(std::string_view bytes);
  absl::Status Commit();

 private:
  explicit Output(std::string name) : name_(std::move(name)) {}

  absl::Status OpenPath(const std::string& path);
  absl::Status Failure() const;  // From errno.

  const std::string name_;
  int descriptor_ = -1;
  bool is_terminal_ = false;
  std::string destination_;
  std::string temporary_;  // Empty unless it exists and is ours to remove.
};

// Writes to standard output, and fails if that does.
absl::Status Print(std::string_view text);

}  // namespace fk20::cli
