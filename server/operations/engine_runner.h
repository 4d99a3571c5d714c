#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <random>

#include "kernels/engine.h"
#include "server/config.h"
#include "server/operations/operation.h"
#include "server/scheduler/scheduler.h"
#include "server/telemetry/metrics.h"

namespace fk20 {

// Runs batches of RequestJobs on an engine, checks the results and encodes the answers. Every error
// is UNAVAILABLE.
class EngineRunner final : public Runner {
 public:
  // The references must outlive the runner.
  EngineRunner(Engine& engine, const Referee& referee, SelfCheck self_check, Metrics& metrics)
      : engine_(engine), referee_(referee), self_check_(self_check), metrics_(metrics) {}

  int concurrency() const override { return engine_.info().concurrency; }
  size_t Capacity(BatchKey key) const override;
  absl::StatusOr<Delivery> Run(const Batch& batch, Urgency urgency) override;

 private:
  // One of `count` items at random, if a check is due. No other is due until CheckSample.
  std::optional<size_t> PickSample(size_t count);
  // Then waits so long that checking takes at most a hundredth of the time.
  absl::Status CheckSample(const Work& sample);
  absl::Status Check(const Work& work, Urgency urgency);

  Engine& engine_;
  const Referee& referee_;
  const SelfCheck self_check_;
  Metrics& metrics_;

  std::mutex mutex_;
  absl::Time sample_due_ = absl::InfinitePast();     // Guarded by mutex_.
  std::minstd_rand random_{std::random_device()()};  // Guarded by mutex_.
};

}  // namespace fk20
