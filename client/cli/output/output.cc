#include "client/cli/output/output.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/cli/input/files.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxLinks = 40;

// The temporary file that an interrupted run must not leave behind.
std::atomic<const char*> unfinished_output = nullptr;

void RemoveOutputAndDie(int signal) {
  if (const char* path = unfinished_output) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void Forget(const std::string& temporary) {
  const char* path = temporary.c_str();
  unfinished_output.compare_exchange_strong(path, nullptr);
}

mode_t DefaultFileMode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

// The number in a path such as /dev/fd/3, or -1.
int DescriptorAt(const fs::path& path) {
  std::error_code error;
  int descriptor = -1;
  const bool is_ours =
      path.parent_path() == "/dev/fd" || fs::equivalent(path.parent_path(), "/proc/self/fd", error);
  return is_ours && absl::SimpleAtoi(path.filename().native(), &descriptor) ? descriptor : -1;
}

// A link stays a link: what it points to is written.
fs::path FollowLinks(fs::path path) {
  std::error_code error;
  for (int i = 0; i < kMaxLinks && DescriptorAt(path) < 0 && fs::is_symlink(path, error); ++i) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Output>> Output::Open(const std::string& path) {
  const bool standard = path.empty() || path == "-" || path == "/dev/stdout";
  std::unique_ptr<Output> output(new Output(standard ? "standard output" : DisplayName(path)));
  FK20_RETURN_IF_ERROR(output->OpenPath(standard ? "/dev/fd/1" : FollowLinks(path).native()));
  output->is_terminal_ = isatty(output->descriptor_);
  return output;
}

absl::Status Output::OpenPath(const std::string& path) {
  struct stat old;
  const int given = DescriptorAt(path);
  const bool exists = given < 0 && stat(path.c_str(), &old) == 0;
  if (given >= 0 || (exists && !S_ISREG(old.st_mode))) {
    descriptor_ = given >= 0 ? dup(given) : open(path.c_str(), O_WRONLY);
    return descriptor_ < 0 ? Failure() : absl::OkStatus();
  }
  destination_ = path;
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

absl::StatusOr<std::unique_ptr<Output>> Output::OpenResult(const std::string& path) {
  std::unique_ptr<Output> output(new Output(DisplayName(path)));
  const fs::path folder = fs::path(path).parent_path();
  if (std::error_code error; fs::create_directories(folder, error), error) {
    errno = error.value();
    return output->Failure();
  }
  const std::string tag = Sha256({fs::path(path).filename().native()}).substr(0, 8);
  const std::string temporary = folder / (".fk20-" + absl::BytesToHexString(tag));

  // The lock keeps out another run that writes the same result. That run renames or removes the
  // file before it lets go.
  for (bool ours = false; !ours;) {
    if (output->descriptor_ >= 0) close(output->descriptor_);
    output->descriptor_ = open(temporary.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW, 0666);
    if (output->descriptor_ < 0) return output->Failure();
    struct stat locked, named;
    const bool has_locks = TEMP_FAILURE_RETRY(flock(output->descriptor_, LOCK_EX)) == 0;
    ours = !has_locks || (fstat(output->descriptor_, &locked) == 0 &&
                          stat(temporary.c_str(), &named) == 0 && locked.st_ino == named.st_ino);
  }
  output->destination_ = path;
  output->temporary_ = temporary;
  if (ftruncate(output->descriptor_, 0) != 0) return output->Failure();
  return output;
}

Output::~Output() {
  Forget(temporary_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
  if (descriptor_ >= 0) close(descriptor_);
}

absl::Status Output::ExpectBinary() const {
  if (!is_terminal_) return absl::OkStatus();
  return formats::BadInput("the output is binary, so redirect it or use --output");
}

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
  Forget(temporary_);
  temporary_.clear();
  return absl::OkStatus();
}

absl::Status Output::Failure() const {
  return absl::FailedPreconditionError(
      absl::StrCat("cannot write ", name_, ": ", std::strerror(errno)));
}

absl::Status Print(std::string_view text) {
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Output> output, Output::Open(""));
  return output->Write(text);
}

}  // namespace fk20::cli
