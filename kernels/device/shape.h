#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/curve/group_law.h"
#include "kernels/curve/team.h"
#include "kernels/stages/stage.h"

namespace fk20 {

// How much a device does at once. Launch shapes, plans and batch sizes all follow from this.
struct DeviceShape {
  uint32_t warp = 1;     // Threads that run in step: 32 on a GPU.
  uint32_t threads = 1;  // A warp for each of a GPU's schedulers, or the host's threads.
  // The Fp products that one of those threads does in the time that a batch may take.
  double products_per_batch = 0;
  bool tensor_cores = false;  // TensorThread is quicker than OneThread.
  double launch_time = 0.4;   // What a launch adds, in the unit of the times below.

  // The teams that can work at once.
  uint32_t teams() const { return warp > 1 ? threads / Team::kThreads : 0; }

  // A row's threads, padded to whole warps.
  uint32_t RowThreads(Extent extent, uint32_t threads_per_item) const {
    return (extent.columns * threads_per_item + warp - 1) / warp * warp;
  }

  // The time for one point operation on every item, where a lone OneThread operation takes 1.
  double SoloTime(Extent extent) const { return Waves(extent, OneThread::kThreads); }
  double TeamTime(Extent extent) const { return kTeamTime * Waves(extent, Team::kThreads); }
  double Time(Extent extent) const {
    return PrefersTeams(extent) ? TeamTime(extent) : SoloTime(extent);
  }
  bool PrefersTeams(Extent extent) const { return warp > 1 && TeamTime(extent) < SoloTime(extent); }

  // Returns body(law), for the quickest law that the stage can use.
  template <typename S, typename Body>
  auto WithLaw(const S& stage, Body body) const {
    if constexpr (S::kLaws.team) {
      if (PrefersTeams(stage.extent())) return body(Team());
    }
    if constexpr (S::kLaws.tensor) {
      if (tensor_cores) return body(TensorThread());
    }
    return body(OneThread());
  }

 private:
  // Measured on an H100: a team's time, and the share of a scheduler that one warp keeps busy.
  static constexpr double kTeamTime = 0.14, kWarpLoad = 0.7;

  double Waves(Extent extent, uint32_t threads_per_item) const {
    const uint64_t total = uint64_t{extent.rows} * RowThreads(extent, threads_per_item);
    const uint64_t waves = (total + threads - 1) / threads;
    return std::max(1.0, kWarpLoad * static_cast<double>(waves));
  }
};

}  // namespace fk20
