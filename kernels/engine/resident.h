// What stays on a device from start to end.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/device/device.h"
#include "kernels/engine/resident_plan.h"
#include "kernels/setup/setup.h"

namespace fk20 {

absl::StatusOr<RootTables> CopyRoots(Device& device, Stream& stream);

// Everything for proving at one cell size.
struct Resident {
  // Both queue their work on `stream`: wait for it before use. Only the second takes long, and only
  // stages 3 and 4 need it.
  static absl::StatusOr<Resident> Create(Device& device, Stream& stream, const RootTables& roots,
                                         const Comb& comb);
  absl::Status BuildTables(Device& device, Stream& stream, const Setup& setup);

  // Stage 4's quickest plan for so many blobs.
  const ResidentPlan& PlanFor(uint32_t blobs) const;

  // The most blobs that take no longer than a batch may.
  uint32_t BatchSize() const;

  DeviceShape shape;
  RootTables roots;
  Geometry geometry;
  Table table;
  const Fr* proof_factors;       // [2k]: 1/(2 s_j), which turns remainders into FK20's scalars.
  const Fr* commitment_factors;  // [k]: 1/k, which makes the first k MSMs add up to the commitment.
  std::vector<ResidentPlan> plans;
};

}  // namespace fk20
