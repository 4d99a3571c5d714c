// What stays on a device from start to end.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "kernels/base/status.h"
#include "kernels/base/thread_pool.h"
#include "kernels/device/arena.h"
#include "kernels/engine/prove/resident_plan.h"
#include "kernels/setup/trusted_setup.h"

namespace fk20 {

Result<RootTables> CopyRoots(Arena& arena, Stream& stream);

// Commits to blobs' coefficients, which are in the host's memory, with no table.
using HostCommitter = std::function<void(const Fr* coefficients, uint32_t blobs, G1* commitments)>;

// Everything for proving at one cell size.
struct Resident {
  // Each queues its work on `stream`: wait for it before use. Only stages 3 and 4 need the last
  // two, and only the table keeps a device busy for long.
  static Result<Resident> Create(Arena& arena, Stream& stream, const RootTables& roots,
                                 const Comb& comb);
  Status BuildTable(Arena& arena, Stream& stream, const TrustedSetup& setup);
  Status CompilePlans(Arena& arena, Stream& stream, ThreadPool& pool);

  // Stage 4's best plan for so many blobs, with their commitments if it `commits`.
  const ResidentPlan& PlanFor(uint32_t blobs, bool commits) const {
    return plans[best_plans[std::min<size_t>(blobs, best_plans.size() - 1)][commits]];
  }

  // The most blobs that take no longer than a batch may.
  uint32_t BatchSize() const;
  // Such a batch comes of a queue, so the rate of all matters more than its own time.
  bool IsNearlyFull(uint32_t blobs) const { return 4 * blobs > 3 * BatchSize(); }

  DeviceShape shape;
  RootTables roots;
  Geometry geometry;
  Table table;
  const CombFactor* proof_factors;       // [2k]: 1/(2 s_j), from remainders to FK20's scalars.
  const CombFactor* commitment_factors;  // [k]: 1/k, so that k MSMs add up to the commitment.
  std::vector<ResidentPlan> plans;
  std::vector<std::array<size_t, 2>> best_plans;  // Up to a full batch.
  HostCommitter host_committer;                   // If it is set, it takes the place of the table.
};

}  // namespace fk20
