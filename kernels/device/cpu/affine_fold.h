// The fold of points that have z = 1, as the table's sums leave them, on affine sums.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/base/thread_pool.h"
#include "kernels/device/cpu/affine_sums.h"
#include "kernels/stages/msm.h"

FK20_BEGIN_FLAT
namespace fk20 {

// Returns false, with nothing written, if a point has another z or a sum is lost.
template <typename F>
bool FoldAffineBlock(const FoldPoints& stage, uint32_t first, uint32_t count) {
  std::vector<const G1*> own(count);
  for (uint32_t n = 0; n < count; ++n) own[n] = stage.FirstLayerOf(first + n);
  std::vector<Affine> points(count);
  // The totals count as the layer after the last.
  const auto read = [&](uint32_t layer) {
    for (uint32_t n = 0; n < count; ++n) {
      const G1& point =
          layer == stage.fan_in ? stage.totals[first + n] : own[n][layer * stage.stride];
      if (point.z.montgomery() != Fp::One().montgomery()) return false;
      points[n] = {point.x, point.y};
    }
    return true;
  };
  const auto term = [&](uint32_t n) { return SignedPoint{&points[n]}; };

  uint32_t layer = stage.last() && stage.resume ? stage.fan_in : stage.fan_in - 1;
  if (!read(layer)) return false;
  const auto sums = std::make_unique_for_overwrite<AffineSums<F>>();
  sums->Start(count, term);
  while (layer-- > 0) {
    if (!read(layer)) return false;
    stage.doublings > 0 ? sums->DoubleAndAdd(term) : sums->Add(term);
    if (sums->lost()) return false;
  }
  sums->Store([&](uint32_t n) -> G1& {
    G1& result = stage.last() ? stage.totals[first + n] : *stage.FirstLayerOf(first + n);
    result.z = Fp::One();
    return result;
  });
  return true;
}

// Runs the items for which that is possible and pays, and returns the others.
template <typename F>
std::vector<uint32_t> FoldAffinePoints(const FoldPoints& stage, ThreadPool& pool) {
  constexpr uint32_t kWorthAnInversion = 10 * F::kWidth;
  const uint32_t items = stage.extent().items();
  const uint32_t block = std::min((items - 1) / pool.threads() + 1, AffineSums<F>::kMost);
  std::vector<uint8_t> done((items - 1) / block + 1);
  if (stage.doublings <= 1 && block >= kWorthAnInversion) {
    pool.ForEach(done.size(), [&](uint32_t n) {
      const uint32_t first = n * block, count = std::min(block, items - first);
      F::Run([&] { done[n] = FoldAffineBlock<F>(stage, first, count); });
    });
  }
  std::vector<uint32_t> left;
  for (uint32_t i = 0; i < items; ++i) {
    if (!done[i / block]) left.push_back(i);
  }
  return left;
}

}  // namespace fk20
FK20_END_FLAT
