// Points in the lanes of a PackedFp, to which curve/ applies as it is.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/base/thread_pool.h"
#include "kernels/curve/g1.h"
#include "kernels/field/words.h"

FK20_BEGIN_FLAT
namespace fk20 {

template <typename T>
using Each = std::array<T, kLanes>;

template <typename Make>
auto ForLanes(Make make) {
  Each<decltype(make(0))> results;
  for (int lane = 0; lane < kLanes; ++lane) results[lane] = make(lane);
  return results;
}

// Calls body(items) until the lanes have had every item below `count`. Spare lanes repeat the last.
template <typename F, typename Body>
void ForEachPack(ThreadPool& pool, size_t count, size_t grain, Body body) {
  const auto run = [&](size_t pack) {
    const auto item = [&](int lane) -> uint32_t {
      return std::min(pack * kLanes + lane, count - 1);
    };
    F::Run([&]() FK20_FLAT_LAMBDA { body(ForLanes(item)); });
  };
  pool.ForEach((count + kLanes - 1) / kLanes, run, grain);
}

// source(lane) is a reference to a G1, and so is target(lane).
template <typename F, typename Source>
Projective<F> LoadPoints(Source source) {
  const auto points = ForLanes([&](int lane) { return &source(lane); });
  return {F::Load([&](int lane) -> const Fp& { return points[lane]->x; }),
          F::Load([&](int lane) -> const Fp& { return points[lane]->y; }),
          F::Load([&](int lane) -> const Fp& { return points[lane]->z; })};
}

template <typename F, typename Target>
void StorePoints(const Projective<F>& p, Target target) {
  const auto points = ForLanes([&](int lane) { return &target(lane); });
  p.x.Store([&](int lane) -> Fp& { return points[lane]->x; });
  p.y.Store([&](int lane) -> Fp& { return points[lane]->y; });
  p.z.Store([&](int lane) -> Fp& { return points[lane]->z; });
}

}  // namespace fk20
FK20_END_FLAT
