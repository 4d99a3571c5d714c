// A circuit breaker: after one failure of the service, calls stay away until it works again.
#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "absl/status/status.h"
#include "client/client.h"

namespace fk20::client {

// Any thread may use it.
class Breaker {
 public:
  // `on_change` is as in FallbackOptions, and may be empty.
  Breaker(Client service, std::function<void(const absl::Status&)> on_change);

  // OK while calls should go to the service, and otherwise why not.
  absl::Status cause() const;

  // Starts probing, unless it has already. The probes resemble the call that failed.
  void Trip(const absl::Status& cause, const CallOptions& failed);

 private:
  void Probe(const CallOptions& options);
  void SetCause(const absl::Status& cause);  // Needs mutex_.

  const Client service_;
  const std::function<void(const absl::Status&)> on_change_;

  mutable std::mutex mutex_;
  absl::Status cause_;   // Guarded by mutex_.
  std::jthread prober_;  // Guarded by mutex_. It ends when it has cleared `cause_`.
};

}  // namespace fk20::client
