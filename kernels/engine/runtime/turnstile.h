#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace fk20 {

// A lock that so many threads may hold at once. The others get it in the order of their coming.
class Turnstile {
 public:
  explicit Turnstile(uint64_t holders) : admitted_(holders) {}

  void lock() {
    std::unique_lock guard(mutex_);
    const uint64_t ticket = tickets_++;
    turned_.wait(guard, [&] { return ticket < admitted_; });
  }

  void unlock() {
    const std::lock_guard guard(mutex_);
    ++admitted_;
    turned_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable turned_;
  uint64_t tickets_ = 0, admitted_;  // Guarded by mutex_.
};

}  // namespace fk20
