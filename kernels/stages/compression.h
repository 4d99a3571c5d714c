#pragma once

#include <cstdint>

#include "kernels/curve/encoding.h"
#include "kernels/curve/g1.h"
#include "kernels/stages/stage.h"

namespace fk20 {

// Stage 5. Inversion by division steps is cheap enough that sharing one would only add latency.
struct CompressPoints {
  static constexpr auto kKind = StageKind::kThread;
  static constexpr auto kName = "5 compress";

  uint32_t count, blobs;
  const G1* points;             // [count][blob]
  CompressedPoint* compressed;  // [blob][count]

  uint32_t size() const { return count * blobs; }

  FK20_HD void operator()(uint32_t index) const {
    compressed[index % blobs * count + index / blobs] = Compress(points[index].ToAffine());
  }
};

}  // namespace fk20
