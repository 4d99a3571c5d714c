#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "kernels/base/thread.h"

namespace fk20::library {

// Decides when a process proves enough to be worth the full tables. Any thread may use it.
class TableGrowth {
 public:
  using Clock = std::chrono::steady_clock;

  // One blob's commitment and both kinds of proof are not yet steady use.
  static constexpr size_t kSteadyUse = 4;
  // A longer pause starts the count again.
  static constexpr std::chrono::minutes kLongestPause{10};

  // `build` does not throw. If it fails, it is tried again after as much use as before.
  TableGrowth(bool may_start_thread, std::function<void()> build)
      : may_start_thread_(may_start_thread), build_(std::move(build)) {}

  // Counts blobs that are about to be proved, and starts the build on a thread if they warrant it.
  // With no thread to be had, it builds before it returns, but only if the caller `can_wait`.
  void Count(size_t blobs, bool can_wait, Clock::time_point now = Clock::now());

 private:
  void Build();

  const bool may_start_thread_;
  const std::function<void()> build_;
  std::mutex mutex_;  // Guards the rest.
  size_t blobs_ = 0;
  Clock::time_point latest_;
  bool building_ = false;
  std::unique_ptr<Thread> builder_;
};

}  // namespace fk20::library
