#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernels/base/status.h"
#include "kernels/base/thread_pool.h"
#include "kernels/engine/runtime/lanes.h"
#include "kernels/engine/runtime/views.h"
#include "kernels/engine/verify/claim_steps.h"
#include "kernels/engine/verify/host_judge.h"
#include "kernels/engine/verify/judge.h"
#include "kernels/engine/verify/pairing_check.h"

namespace fk20 {

// Weighs each claim by itself, in the stages of stages/claims.h, and trusts nothing that they give.
// Only the host's judge may condemn a claim.
class DeviceJudge final : public Judge {
 public:
  DeviceJudge(const CpuCode& code, const ClaimResident& resident, const PairingCheck& pairing_check,
              Lanes& lanes, ThreadPool& pool)
      : Judge(code, pool),
        host_(NewHostJudge(code, pairing_check, pool)),
        resident_(resident),
        batch_size_(BatchSize(resident.shape)),
        pairing_check_(pairing_check),
        lanes_(lanes) {}

  // The most claims that take no longer than a batch may, and the memory that a lane needs for
  // them.
  static size_t BatchSize(const DeviceShape& shape);
  static Footprint Measure(const DeviceShape& shape);

 private:
  struct Run;

  Status Decide(std::span<Item> items, uint32_t l, Urgency urgency, Scope scope) const override;
  Status DecideUnconfirmed(std::span<Item> items, uint32_t l, Urgency urgency) const;
  // It takes the seed's streams from `stream` on: one, and one for each run.
  Status SumRuns(Lane& lane, uint32_t l, std::span<Run> runs, const Seed& seed,
                 uint64_t stream) const;
  // Fills all the inputs but the weights and the values. Returns the number of different
  // commitments.
  static uint32_t StagePoints(std::span<const Run> runs, const ClaimBuffers& buffers,
                              uint32_t claims);

  std::unique_ptr<const Judge> host_;
  ClaimResident resident_;
  size_t batch_size_;
  const PairingCheck& pairing_check_;
  Lanes& lanes_;
};

}  // namespace fk20
