#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/base/thread_pool.h"
#include "kernels/engine.h"
#include "kernels/engine/claim_steps.h"
#include "kernels/engine/lanes.h"
#include "kernels/engine/pairing_check.h"

namespace fk20 {

// Checks cells and openings on one device. Any thread may use it. The methods behave as Engine's
// do.
class Verifier {
 public:
  Verifier(const Setup& setup, const ClaimResident& resident, const PairingCheck& pairing_check,
           Lanes& lanes, ThreadPool& pool)
      : setup_(setup),
        resident_(resident),
        batch_size_(BatchSize(resident.shape)),
        pairing_check_(pairing_check),
        lanes_(lanes),
        pool_(pool) {}

  // The most claims that take no longer than a batch may, and the memory that a lane needs for
  // them.
  static size_t BatchSize(const DeviceShape& shape);
  static Footprint Measure(const DeviceShape& shape);

  Engine::Verdicts VerifyCells(std::span<const CellBatch> batches, uint32_t cell_size,
                               Urgency urgency) const;
  // An error in place of an opening makes it malformed.
  Engine::Verdicts VerifyOpenings(std::span<const absl::StatusOr<Opening>> openings,
                                  Urgency urgency) const;

 private:
  struct Item;
  struct Run;

  Engine::Verdicts VerifyAndConfirm(std::span<Item> items, uint32_t l, Urgency urgency) const;
  Engine::Verdicts Verify(std::span<Item> items, uint32_t l, Urgency urgency) const;
  absl::Status SumRuns(Lane& lane, uint32_t l, std::span<Run> runs) const;
  // Fills all the inputs but the weights and the values. Returns the number of different
  // commitments.
  static uint32_t StagePoints(std::span<const Run> runs, const ClaimBuffers& buffers,
                              uint32_t claims);

  const Setup setup_;
  ClaimResident resident_;
  size_t batch_size_;
  const PairingCheck& pairing_check_;
  Lanes& lanes_;
  ThreadPool& pool_;
};

}  // namespace fk20
