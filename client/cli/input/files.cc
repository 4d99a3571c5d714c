#include "client/cli/input/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <memory>

#include "absl/strings/resize_and_overwrite.h"
#include "client/formats/text.h"

namespace fk20::cli {
namespace {

namespace fs = std::filesystem;
using formats::BadInput;

constexpr size_t kReadBytes = 256 << 10;
constexpr int kPauseMs = 2;
constexpr int kStopCheckMs = 50;

constexpr size_t kMaxReadAheadBytes = 512 << 10;  // Of one file.
constexpr size_t kFilesPerGroup = 16;
constexpr size_t kGroupsAhead = 4;

absl::Status Unreadable(const std::string& path, std::string_view cause) {
  return BadInput("%s: %s", DisplayName(path), cause);
}

class Lister {
 public:
  Lister(std::vector<File>& files, const std::string& except) : files_(files) {
    if (struct stat folder; stat(except.c_str(), &folder) == 0) except_ = IdOf(folder);
  }

  void Add(const std::string& path, const fs::path& relative) {
    File file{.path = path, .relative_path = relative, .in_folder = !open_.empty()};
    struct stat found;
    if ((path == "-" ? fstat(STDIN_FILENO, &found) : stat(path.c_str(), &found)) != 0) {
      file.status = Unreadable(path, std::strerror(errno));
    } else if (S_ISDIR(found.st_mode) && path != "-") {
      file.status = AddFolder(path, relative, IdOf(found));
      if (file.status.ok()) return;
    } else if (S_ISREG(found.st_mode)) {
      file.size = found.st_size;
    } else if (file.in_folder) {
      return;  // A socket, a pipe or a device.
    }
    files_.push_back(std::move(file));
  }

 private:
  using Id = std::pair<dev_t, ino_t>;
  static Id IdOf(const struct stat& file) { return {file.st_dev, file.st_ino}; }

  absl::Status AddFolder(const std::string& path, const fs::path& relative, Id id) {
    if (id == except_ && open_.empty()) return Unreadable(path, "it is also the --output_dir");
    // A link to a folder above leads only to files that are being listed.
    if (id == except_ || std::ranges::count(open_, id) > 0) return absl::OkStatus();
    open_.push_back(id);
    std::error_code error;
    for (fs::directory_iterator entry(path, error), end; !error && entry != end;
         entry.increment(error)) {
      const fs::path name = entry->path().filename();
      if (!name.native().starts_with('.')) Add(entry->path(), relative / name);
    }
    open_.pop_back();
    return error ? Unreadable(path, error.message()) : absl::OkStatus();
  }

  std::vector<File>& files_;
  std::optional<Id> except_;
  std::vector<Id> open_;
};

fs::path Absolute(const std::string& path) {
  std::error_code error;
  const fs::path normal = fs::absolute(path, error).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

fs::path CommonFolder(std::span<const std::string> arguments) {
  std::optional<fs::path> common;
  for (const std::string& argument : arguments) {
    std::error_code error;
    const fs::path path = Absolute(argument);
    const fs::path folder = fs::is_directory(path, error) ? path : path.parent_path();
    if (!common) common = folder;
    while (std::ranges::mismatch(*common, folder).in1 != common->end()) {
      common = common->parent_path();
    }
  }
  return common.value_or("");
}

// False if the wait was stopped.
bool AwaitBytes(int descriptor, const ReadHooks& hooks, bool after_line) {
  pollfd readable{.fd = descriptor, .events = POLLIN};
  if (poll(&readable, 1, kPauseMs) > 0) return true;
  hooks.on_pause(after_line);
  while (TEMP_FAILURE_RETRY(poll(&readable, 1, kStopCheckMs)) == 0) {
    if (hooks.stop.stop_requested()) return false;
  }
  return true;
}

// Nothing if the file is large or anything is amiss, which opening it again will report.
std::optional<std::string> ReadAhead(const File& file) {
  if (!file.size || *file.size > kMaxReadAheadBytes || file.path == "-") return std::nullopt;
  const int descriptor = open(file.path.c_str(), O_RDONLY);
  if (descriptor < 0) return std::nullopt;
  std::string bytes(*file.size + 1, '\0');
  const ssize_t size = read(descriptor, bytes.data(), bytes.size());
  close(descriptor);
  if (std::cmp_not_equal(size, *file.size)) return std::nullopt;
  bytes.pop_back();
  return bytes;
}

}  // namespace

std::vector<File> ListFiles(std::span<const std::string> arguments, const std::string& except) {
  std::vector<File> files;
  Lister lister(files, except);
  const fs::path common = CommonFolder(arguments);
  for (const std::string& argument : arguments) {
    const size_t first = files.size();
    const fs::path relative = Absolute(argument).lexically_relative(common);
    lister.Add(argument, relative == "." ? "" : relative);
    if (files.size() == first) {
      files.push_back(
          {.path = argument, .status = Unreadable(argument, "the folder holds no files")});
    }
    std::sort(files.begin() + first, files.end(), [](const File& a, const File& b) {
      return strverscmp(a.path.c_str(), b.path.c_str()) < 0;
    });
  }
  return files;
}

std::string DisplayName(const std::string& path) {
  if (path == "-") return "standard input";
  return formats::Printable(path);
}

formats::Input OpenInput(const std::string& path, const ReadHooks& hooks) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY);
  if (descriptor < 0) return formats::Input::Failing(BadInput("%s", std::strerror(errno)));
  const std::shared_ptr<void> closer(nullptr, [descriptor](void*) { close(descriptor); });
  std::optional<uint64_t> size;
  if (struct stat file; fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)) {
    size = file.st_size - std::min(file.st_size, lseek(descriptor, 0, SEEK_CUR));
  }
  const auto source = [descriptor, closer, hooks, is_pipe = !size,
                       after_line = false](std::string& buffer) mutable {
    if (is_pipe && !AwaitBytes(descriptor, hooks, after_line)) return absl::CancelledError();
    const size_t before = buffer.size();
    ssize_t count = 0;
    absl::StringResizeAndOverwrite(buffer, before + kReadBytes, [&](char* bytes, size_t) {
      count = TEMP_FAILURE_RETRY(read(descriptor, bytes + before, kReadBytes));
      return before + std::max<ssize_t>(count, 0);
    });
    if (count < 0) return BadInput("%s", std::strerror(errno));
    after_line = count > 0 && buffer.back() == '\n';
    hooks.on_read(count);
    return absl::OkStatus();
  };
  return formats::Input(source, size);
}

formats::Input FileOpener::Next() {
  if (next_ % kFilesPerGroup == 0) {
    while (ahead_.size() <= kGroupsAhead && requested_ < files_.size()) {
      const auto group =
          files_.subspan(requested_, std::min(kFilesPerGroup, files_.size() - requested_));
      requested_ += group.size();
      ahead_.push_back(std::async(std::launch::async, [group] {
        Contents contents;
        for (const File& file : group) contents.push_back(ReadAhead(file));
        return contents;
      }));
    }
    group_ = ahead_.front().get();
    ahead_.pop_front();
  }
  std::optional<std::string>& bytes = group_[next_ % kFilesPerGroup];
  const File& file = files_[next_++];
  if (!bytes) return OpenInput(file.path, hooks_);
  hooks_.on_read(bytes->size());
  return formats::Input(*std::move(bytes));
}

absl::StatusOr<std::string> ReadSmallFile(const std::string& path, size_t limit_mib) {
  formats::Input input = OpenInput(path);
  const std::string_view bytes = input.Peek((limit_mib << 20) + 1);
  if (!input.status().ok()) return Unreadable(path, input.status().message());
  if (bytes.empty()) return Unreadable(path, "it is empty");
  if (bytes.size() > limit_mib << 20) {
    return BadInput("%s: it is over %d MiB", DisplayName(path), limit_mib);
  }
  return std::string(bytes);
}

}  // namespace fk20::cli
