// A circuit breaker: after one failure of the service, calls stay away until it works again.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "kernels/base/spec.h"
#include "kernels/base/thread.h"

namespace fk20::library {

// A probe proves this, within the timeout of the call that failed but no longer than this. A health
// check would not do: a server whose engine hangs or lies still passes one.
inline constexpr std::chrono::seconds kLongestProbe(5);
inline std::string ProbeBlob() {
  std::string blob(kBytesPerBlob, '\0');
  blob[kBytesPerElement - 1] = 1;  // If it were constant, every proof would be infinity.
  return blob;
}

// Cause is the core's Status or Abseil's. Any thread may use it. The destructor waits for a probe
// that is under way.
template <typename Cause>
class Breaker {
 public:
  // `on_change` hears the cause when calls leave the service and OK when they return, one at a
  // time. It may be empty.
  explicit Breaker(std::function<void(const Cause&)> on_change)
      : on_change_(std::move(on_change)) {}

  ~Breaker() {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    stopped_.notify_all();
  }

  // OK while calls should go to the service, and otherwise why not.
  Cause cause() {
    const std::lock_guard lock(mutex_);
    StartProber();
    return cause_;
  }

  // Tries `probe` in the background until it returns true, unless calls have left already.
  void Trip(Cause cause, std::function<bool()> probe) {
    const std::lock_guard lock(mutex_);
    if (!cause_.ok()) return;
    // A service that passes the probe and fails every real call is left alone for ever longer.
    first_pause_ = worked_.exchange(false) ? kFirstPause : std::min(2 * first_pause_, kMostRest);
    probe_ = std::move(probe);
    prober_ = nullptr;
    SetCause(std::move(cause));
    StartProber();
  }

  // A real call has succeeded.
  void Worked() { worked_ = true; }

 private:
  using Pause = std::chrono::milliseconds;
  static constexpr Pause kFirstPause{250}, kLongestPause{2000}, kMostRest{32'000};

  // If there is no thread to be had, a later call tries again.
  void StartProber() {
    if (!cause_.ok() && prober_ == nullptr) prober_ = Thread::TryStart([this] { Probe(); });
  }

  void Probe() {
    std::unique_lock lock(mutex_);
    for (Pause pause = first_pause_; !stopped_.wait_for(lock, pause, [&] { return stopping_; });
         pause = std::min(2 * pause, kLongestPause)) {
      lock.unlock();
      bool works = false;
      try {
        works = probe_();
      } catch (const std::exception&) {  // The next may find the memory.
      }
      lock.lock();
      if (works) return SetCause({});
    }
  }

  void SetCause(Cause cause) {
    cause_ = std::move(cause);
    if (on_change_) on_change_(cause_);
  }

  const std::function<void(const Cause&)> on_change_;
  std::atomic<bool> worked_ = true;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable stopped_;
  bool stopping_ = false;
  Cause cause_;
  Pause first_pause_ = kFirstPause;
  std::function<bool()> probe_;
  std::unique_ptr<Thread> prober_;  // It ends when it has cleared `cause_`.
};

}  // namespace fk20::library
