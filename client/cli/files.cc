#include "client/cli/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

namespace fs = std::filesystem;
using formats::BadInput;

constexpr size_t kReadBytes = 128 << 10;
constexpr size_t kMaxSmallFileBytes = 1 << 20;

absl::StatusOr<std::vector<std::string>> FilesBelow(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code broken_link;  // It is listed, and reported when it is opened.
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory(broken_link) && !entry->is_other(broken_link)) {
      paths.push_back(entry->path());
    }
  }
  if (error) return BadInput("%s: %s", DisplayName(folder), error.message());
  if (paths.empty()) return BadInput("%s: the folder holds no files", DisplayName(folder));
  std::ranges::sort(paths, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return paths;
}

absl::Status AddFile(const std::string& path, FileList& list) {
  struct stat file;
  if ((path == "-" ? fstat(STDIN_FILENO, &file) : stat(path.c_str(), &file)) != 0) {
    return BadInput("%s: %s", DisplayName(path), std::strerror(errno));
  }
  if (!S_ISREG(file.st_mode)) list.bytes.reset();
  if (list.bytes) *list.bytes += file.st_size;
  list.paths.push_back(path);
  return absl::OkStatus();
}

// The temporary file that an interrupted run must not leave behind.
std::atomic<const char*> unfinished_output = nullptr;

void RemoveOutputAndDie(int signal) {
  if (const char* path = unfinished_output) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

mode_t DefaultFileMode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

absl::StatusOr<FileList> ListFiles(std::span<const std::string> arguments) {
  FileList list;
  for (const std::string& argument : arguments) {
    std::vector<std::string> paths = {argument};
    if (std::error_code error; argument != "-" && fs::is_directory(argument, error)) {
      FK20_ASSIGN_OR_RETURN(paths, FilesBelow(argument));
    }
    for (const std::string& path : paths) FK20_RETURN_IF_ERROR(AddFile(path, list));
  }
  return list;
}

std::string DisplayName(const std::string& path) {
  if (path == "-") return "standard input";
  const bool plain = std::ranges::none_of(path, absl::ascii_iscntrl);
  return plain ? path : absl::Utf8SafeCHexEscape(path);
}

formats::Input OpenInput(const std::string& path, std::function<void(size_t)> on_read) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY);
  if (descriptor < 0) {
    return formats::Input(
        [error = errno](std::string&) { return BadInput("%s", std::strerror(error)); });
  }
  const std::shared_ptr<void> closer(nullptr, [descriptor](void*) { close(descriptor); });
  return formats::Input([descriptor, closer, on_read = std::move(on_read)](std::string& buffer) {
    char piece[kReadBytes];
    const ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, piece, sizeof piece));
    if (size < 0) return BadInput("%s", std::strerror(errno));
    buffer.append(piece, size);
    on_read(size);
    return absl::OkStatus();
  });
}

absl::StatusOr<std::string> ReadSmallFile(const std::string& path) {
  formats::Input input = OpenInput(path, [](size_t) {});
  const std::string_view bytes = input.Peek(kMaxSmallFileBytes + 1);
  if (!input.status().ok()) return BadInput("%s: %s", DisplayName(path), input.status().message());
  if (bytes.empty()) return BadInput("%s: it is empty", DisplayName(path));
  if (bytes.size() > kMaxSmallFileBytes) return BadInput("%s: it is over 1 MiB", DisplayName(path));
  return std::string(bytes);
}

absl::StatusOr<std::unique_ptr<Output>> Output::Open(const std::string& path) {
  const bool standard = path.empty() || path == "-" || path == "/dev/stdout";
  std::unique_ptr<Output> output(new Output(standard ? "standard output" : DisplayName(path)));
  if (standard) {
    output->descriptor_ = dup(STDOUT_FILENO);
  } else {
    FK20_RETURN_IF_ERROR(output->OpenPath(path));
  }
  return output;
}

absl::Status Output::OpenPath(const std::string& path) {
  struct stat old;
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY);
    return descriptor_ < 0 ? Failure() : absl::OkStatus();
  }
  // A link stays a link: the file that it points to is replaced.
  std::error_code error;
  const fs::path target = fs::canonical(path, error);
  destination_ = error ? path : target.native();
  std::string temporary = fs::path(destination_).replace_filename(".fk20-XXXXXX");
  descriptor_ = mkstemp(temporary.data());
  if (descriptor_ < 0) return Failure();
  temporary_ = std::move(temporary);
  unfinished_output = temporary_.c_str();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, RemoveOutputAndDie) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  const mode_t mode = exists ? old.st_mode & 0777 : DefaultFileMode();
  return fchmod(descriptor_, mode) == 0 ? absl::OkStatus() : Failure();
}

Output::~Output() {
  unfinished_output = nullptr;
  if (!temporary_.empty()) unlink(temporary_.c_str());
  if (descriptor_ >= 0) close(descriptor_);
}

bool Output::IsTerminal() const { return isatty(descriptor_); }

absl::Status Output::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (written < 0) return Failure();
    bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status Output::Commit() {
  if (temporary_.empty()) return absl::OkStatus();
  if (fsync(descriptor_) != 0 || rename(temporary_.c_str(), destination_.c_str()) != 0) {
    return Failure();
  }
  unfinished_output = nullptr;
  temporary_.clear();
  return absl::OkStatus();
}

absl::Status Output::Failure() const {
  return absl::FailedPreconditionError(
      absl::StrCat("cannot write ", name_, ": ", std::strerror(errno)));
}

}  // namespace fk20::cli
