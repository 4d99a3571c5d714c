// Finding and reading files. One that cannot be read is INVALID_ARGUMENT.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/input.h"

namespace fk20::cli {

struct File {
  std::string path;              // "-" is standard input.
  std::string relative_path;     // Below the deepest folder that holds all the arguments.
  std::optional<uint64_t> size;  // Unknown for a pipe.
  bool in_folder = false;
  absl::Status status;  // Why it cannot be read, if that is known already.
};

// Replaces each folder by the files below it, in natural order (2 before 10). It follows links, and
// leaves out hidden files and the folder `except`.
std::vector<File> ListFiles(std::span<const std::string> arguments, const std::string& except = "");

// A path as messages show it: with no control characters, and "standard input" for "-".
std::string DisplayName(const std::string& path);

struct ReadHooks {
  // Learns the size of each piece that is read.
  std::function<void(size_t)> on_read = [](size_t) {};
  // Runs when a pipe has nothing more for now, and learns whether it has just ended a line.
  std::function<void(bool)> on_pause = [](bool) {};
  // Ends the wait for a pipe, with CANCELLED.
  std::stop_token stop;
};

formats::Input OpenInput(const std::string& path, const ReadHooks& hooks = {});

// Opens files in their order. Other threads read the small ones ahead, since opening a file can
// take as long as all else that is done for its blob.
class FileOpener {
 public:
  // `files` must outlive it.
  FileOpener(std::span<const File> files, ReadHooks hooks)
      : files_(files), hooks_(std::move(hooks)) {}

  formats::Input Next();

 private:
  using Contents = std::vector<std::optional<std::string>>;

  const std::span<const File> files_;
  const ReadHooks hooks_;
  size_t next_ = 0;
  size_t requested_ = 0;
  Contents group_;  // The one that the next file is in.
  std::deque<std::future<Contents>> ahead_;
};

// All of a file of at most `limit_mib`.
absl::StatusOr<std::string> ReadSmallFile(const std::string& path, size_t limit_mib = 1);

}  // namespace fk20::cli
