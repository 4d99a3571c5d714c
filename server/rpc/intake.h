// What a port has read since the memory guard last looked. Any thread may use it.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <stop_token>

namespace fk20 {

// A guard that went by the clock alone would be outrun by a quick enough sender. So half of the
// allowance wakes it, and all of it stops further reads until it has looked.
class Intake {
 public:
  explicit Intake(size_t allowance = SIZE_MAX) : allowance_(allowance) {}

  bool IsOpen() const { return unseen_ < allowance_; }

  void OnRead(size_t bytes) {
    if ((unseen_ += bytes) < allowance_ / 2) return;
    const std::lock_guard lock(mutex_);
    half_spent_.notify_one();
  }

  // For the guard: waits until a look is due, and returns the bytes to pass to Seen after it.
  size_t Await(const std::stop_token& stop, std::chrono::milliseconds at_most) {
    std::unique_lock lock(mutex_);
    half_spent_.wait_for(lock, stop, at_most, [&] { return unseen_ >= allowance_ / 2; });
    return unseen_;
  }
  void Seen(size_t bytes) { unseen_ -= bytes; }

 private:
  const size_t allowance_;
  std::atomic<size_t> unseen_ = 0;
  std::mutex mutex_;
  std::condition_variable_any half_spent_;
};

}  // namespace fk20
