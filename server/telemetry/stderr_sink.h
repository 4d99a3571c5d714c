#pragma once

#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

namespace fk20 {

// Writes on a thread of its own, so that a stderr that nobody reads holds up no other. While that
// is a mebibyte behind, lines are dropped. It must never be destroyed.
class StderrSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  StderrSink() {
    std::thread([this] { Write(); }).detach();
  }

  void WaitUntilWritten(std::chrono::milliseconds at_most) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, at_most, [this] { return backlog_.empty() && !writing_; });
  }

 private:
  static constexpr size_t kMostBacklog = 1 << 20;

  // The base class holds mutex_.
  void sink_it_(const spdlog::details::log_msg& message) override {
    if (backlog_.size() >= kMostBacklog) return;
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    backlog_.append(line.data(), line.size());
    changed_.notify_all();
  }
  void flush_() override {}

  void Write() {
    for (std::unique_lock lock(mutex_);; changed_.notify_all()) {
      changed_.wait(lock, [this] { return !backlog_.empty(); });
      const std::string text = std::exchange(backlog_, {});
      writing_ = true;
      lock.unlock();
      ssize_t count = 0;
      for (size_t done = 0; done < text.size() && count >= 0; done += count) {
        count = write(STDERR_FILENO, &text[done], text.size() - done);
      }
      lock.lock();
      writing_ = false;
    }
  }

  std::condition_variable changed_;
  std::string backlog_;   // Guarded by mutex_.
  bool writing_ = false;  // Guarded by mutex_.
};

}  // namespace fk20
