#pragma once

#include <cstddef>
#include <optional>

#include "kernels/engine.h"
#include "server/config.h"
#include "server/metrics.h"
#include "server/scheduler/scheduler.h"
#include "server/self_check.h"

namespace fk20 {

// Runs batches of RequestJobs on an engine, checks the proofs and encodes the answers. Every error
// is UNAVAILABLE.
class EngineDevice final : public Device {
 public:
  // `engine` and `metrics` must outlive the device.
  EngineDevice(Engine& engine, SelfCheck self_check, Metrics& metrics);

  int concurrency() const override { return engine_.info().concurrency; }
  size_t Capacity(BatchKey key) const override;
  absl::StatusOr<Delivery> Run(const Batch& batch, Urgency urgency) override;

 private:
  template <typename Step>
  absl::StatusOr<Delivery> RunStep(Step step, const Batch& batch, Urgency urgency);

  // In that order, so that nobody waits for a sample's check.
  template <typename Step, typename Items, typename Results>
  absl::Status DeliverThenCheck(const Step& step, const Items& items, Results results,
                                std::optional<size_t> sample, const Batch& batch);

  template <typename Step, typename Items, typename Results>
  absl::Status Check(const Step& step, const Items& items, const Results& results, Urgency urgency);

  Engine& engine_;
  const SelfCheck self_check_;
  Metrics& metrics_;
  Sampler sampler_;
};

}  // namespace fk20
