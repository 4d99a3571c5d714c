#include "client/c/metrics_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "client/c/counts.h"
#include "client/c/log.h"
#include "client/c/per_process.h"
#include "kernels/base/status.h"
#include "kernels/base/thread.h"

namespace fk20::library {
namespace {

// A reader sees the old content or the new, and never a part.
Status ReplaceFile(const std::string& path, const std::string& draft, std::string_view content) {
  if (struct stat old; lstat(path.c_str(), &old) == 0 && !S_ISREG(old.st_mode)) {
    return Invalid("it is not a regular file");
  }
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644);
  bool done = file >= 0;
  while (done && !content.empty()) {
    const ssize_t written = write(file, content.data(), content.size());
    done = written > 0;
    if (done) content.remove_prefix(written);
  }
  done = (file < 0 || close(file) == 0) && done && std::rename(draft.c_str(), path.c_str()) == 0;
  if (done) return {};
  const int cause = errno;
  unlink(draft.c_str());
  return Invalid(std::generic_category().message(cause));
}

class MetricsFile {
 public:
  void Keep(std::string path) {
    const std::lock_guard lock(mutex_);
    path_ = std::move(path);
    written_.clear();
    failing_ = false;
    if (path_.empty()) return;
    Write();
    if (writer_ == nullptr) writer_ = Thread::TryStart([this] { WriteForever(); });
    if (writer_ == nullptr) Say({"no thread can be started to keep FK20_METRICS_FILE fresh"});
  }

  void Flush() noexcept {
    const std::lock_guard lock(mutex_);
    try {
      if (!path_.empty()) Write();
    } catch (const std::exception&) {  // The next turn will try again.
    }
  }

 private:
  [[noreturn]] void WriteForever() {
    for (;; Flush()) std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }

  void Write() {
    std::string text = ProcessCounts().InPrometheusFormat();
    if (text == written_ && access(path_.c_str(), F_OK) == 0) return;
    // node_exporter reads only *.prom. The address tells two copies of the library apart.
    const std::string draft =
        Cat(path_, ".", getpid(), ".", reinterpret_cast<uintptr_t>(this) % 9973);
    const Status status = ReplaceFile(path_, draft, text);
    if (status.ok()) written_ = std::move(text);
    if (!std::exchange(failing_, !status.ok()) && failing_) {
      Say({"cannot write FK20_METRICS_FILE ", path_, ": ", status.message()});
    }
  }

  std::mutex mutex_;  // Guards the rest.
  std::string path_, written_;
  bool failing_ = false;
  std::unique_ptr<Thread> writer_;
};

constinit PerProcess<MetricsFile> metrics_file;

[[gnu::destructor]] void WriteMetricsAtExit() {
  if (MetricsFile* const file = metrics_file.get()) file->Flush();
}

}  // namespace

void KeepMetricsIn(std::string path) { (*metrics_file).Keep(std::move(path)); }

}  // namespace fk20::library
