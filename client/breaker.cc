#include "client/breaker.h"

#include <algorithm>
#include <string>
#include <utility>

#include "client/pause.h"

namespace fk20::client {
namespace {

constexpr absl::Duration kFirstPause = absl::Milliseconds(250), kLongestPause = absl::Seconds(2);
constexpr absl::Duration kLeastTimeout = absl::Seconds(1), kMostTimeout = absl::Seconds(5);

// Not constant, or every proof would be infinity.
absl::Cord ProbeBlob() {
  std::string blob(kBytesPerBlob, '\0');
  blob[kBytesPerElement - 1] = 1;
  return absl::Cord(std::move(blob));
}

}  // namespace

Breaker::Breaker(Client service, std::function<void(const absl::Status&)> on_change)
    : service_(std::move(service)), on_change_(std::move(on_change)) {}

absl::Status Breaker::cause() const {
  const std::lock_guard lock(mutex_);
  return cause_;
}

void Breaker::Trip(const absl::Status& cause, const CallOptions& failed) {
  const std::lock_guard lock(mutex_);
  if (!cause_.ok()) return;
  CallOptions probe{.cell_size = failed.cell_size,
                    .priority = failed.priority,
                    .timeout = std::clamp(failed.timeout, kLeastTimeout, kMostTimeout),
                    .patience = absl::ZeroDuration()};
  prober_ = std::jthread([this, probe](std::stop_token stop) mutable {
    probe.stop = std::move(stop);
    Probe(probe);
  });
  SetCause(cause);
}

// A health check would not do: a server whose engine hangs or lies still passes one.
void Breaker::Probe(const CallOptions& options) {
  const absl::Cord blob = ProbeBlob();
  for (absl::Duration pause = kFirstPause; Pause(pause, options.stop);
       pause = std::min(2 * pause, kLongestPause)) {
    if (!service_.Prove({&blob, 1}, options).ok()) continue;
    const std::lock_guard lock(mutex_);
    return SetCause(absl::OkStatus());
  }
}

void Breaker::SetCause(const absl::Status& cause) {
  cause_ = cause;
  if (on_change_) on_change_(cause);
}

}  // namespace fk20::client
