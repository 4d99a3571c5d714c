#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "absl/time/time.h"

namespace fk20::client {

// Sleeps. Returns false, at once, when `stop` is requested.
inline bool Pause(absl::Duration length, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, absl::ToChronoNanoseconds(length),
                                         [] { return false; });
  return !stop.stop_requested();
}

}  // namespace fk20::client
