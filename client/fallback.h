// Answers from a second client when the service cannot.
#pragma once

#include <functional>

#include "absl/status/status.h"
#include "client/client.h"

namespace fk20::client {

struct FallbackOptions {
  // Also falls back when the service refuses the credentials, has another setup, or rejects a call
  // that the fallback accepts. That suits a node, which must go on whatever is misconfigured.
  bool on_any_error = false;
  // Hears the cause when calls leave the service, and OK when they return to it. It runs on any
  // thread, one call at a time, and must not call the client.
  std::function<void(const absl::Status&)> on_change;
};

// Calls go to `service`. If that is down, slower than a call's timeout, full or caught giving a
// wrong answer (see IsOutage), the call goes to `fallback`, and the reply's `fallback_cause` says
// why. So do the calls after it, without waiting, until the service has proved a blob for a probe
// in the background. Any other error, INVALID_ARGUMENT above all, is the caller's to fix and is
// returned. GetInfo and CheckHealth report on `service` alone.
//
// `fallback` is usually from StartLocal, and must have the service's setup. Keep the client that
// this returns: it is what remembers an outage.
Client WithFallback(Client service, Client fallback);
Client WithFallback(Client service, Client fallback, FallbackOptions options);

}  // namespace fk20::client
