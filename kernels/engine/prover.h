#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/base/thread_pool.h"
#include "kernels/engine.h"
#include "kernels/engine/lanes.h"
#include "kernels/engine/resident.h"

namespace fk20 {

// Everything that takes whole blobs: checks the items, cuts them into batches, and packs the
// results. Any thread may use it. The methods behave as Engine's do.
class Prover {
 public:
  Prover(const Resident& resident, Lanes& lanes, ThreadPool& pool)
      : resident_(resident), lanes_(lanes), pool_(pool) {}

  // The memory that a lane needs.
  static Footprint Measure(const Resident& resident);

  Engine::Results<ProveResult> Prove(std::span<const ProveItem> items, Source source,
                                     Urgency urgency) const;
  Engine::Results<Opening> Open(std::span<const OpenItem> items, Urgency urgency) const;

 private:
  // Runs batch(lane, indices) over the items for which check(i) passes. The others get its error.
  template <typename T, typename Check, typename Batch>
  absl::Status RunBatches(std::vector<absl::StatusOr<T>>& results, Urgency urgency, Check check,
                          Batch batch) const;

  const Resident& resident_;
  Lanes& lanes_;
  ThreadPool& pool_;
};

}  // namespace fk20
