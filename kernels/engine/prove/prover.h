#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/base/status.h"
#include "kernels/base/thread_pool.h"
#include "kernels/engine/prove/resident.h"
#include "kernels/engine/runtime/lanes.h"
#include "kernels/engine/runtime/views.h"

namespace fk20 {

// Everything that takes whole blobs: checks the items, cuts them into batches, and packs the
// results. Any thread may use it. The methods behave as Pipeline's do.
class Prover {
 public:
  Prover(const Resident& resident, Lanes& lanes, ThreadPool& pool)
      : resident_(resident), lanes_(lanes), pool_(pool) {}

  const Resident& resident() const { return resident_; }

  // The memory that a lane needs for so many blobs, and for any batch.
  static Footprint Measure(const Resident& resident, size_t blobs);
  static Footprint Measure(const Resident& resident);

  ResultForEach<ProveResult> Prove(std::span<const ProveView> items, Source source,
                                   Urgency urgency) const;
  ResultForEach<Opening> Open(std::span<const OpenView> items, Urgency urgency) const;

 private:
  // Runs batch(lane, indices) over the items for which check(i) passes. The others get its error.
  template <typename T, typename Check, typename Batch>
  Status RunBatches(std::vector<Result<T>>& results, Urgency urgency, Check check,
                    Batch batch) const;

  const Resident& resident_;
  Lanes& lanes_;
  ThreadPool& pool_;
};

}  // namespace fk20
