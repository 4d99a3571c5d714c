// Stage 3's launches, cut to fit the batch and the device.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/device/device.h"
#include "kernels/engine/prove/resident.h"
#include "kernels/engine/runtime/lanes.h"

namespace fk20 {

struct MsmBuffers {
  MsmBuffers() = default;
  MsmBuffers(Workspace& workspace, const DeviceShape& shape, size_t terms);

  uint32_t* digits = nullptr;
  G1* sums = nullptr;  // Before there are any, the scalars lie here.
  size_t most_sums = 0;
};

// MSM j of each blob has the remainder of cell j, times factor j, for its scalars.
struct Msms {
  uint32_t blobs, count;
  const Fr* remainders;       // [half][blob][k][l]
  const CombFactor* factors;  // [count]
  bool added_up;              // Each blob gets one result, and not one for each MSM.
  G1* results;                // [count or 1][blob]
};

void RunMsms(Stream& stream, const Resident& resident, const MsmBuffers& buffers, const Msms& msms);

}  // namespace fk20
