// The stages that add and scale arbitrary points, an item in each lane.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "kernels/base/thread_pool.h"
#include "kernels/curve/chain.h"
#include "kernels/curve/group_law.h"
#include "kernels/device/cpu/affine_fold.h"
#include "kernels/device/cpu/packed_points.h"
#include "kernels/stages/layers.h"
#include "kernels/stages/msm.h"

FK20_BEGIN_FLAT
namespace fk20 {

// So many additions of packs are worth another thread.
inline constexpr uint32_t kAdditionsPerTask = 4;

template <typename F>
void RunInPacks(const FoldPoints& stage, ThreadPool& pool) {
  using Law = Alone<F>;
  const size_t grain = (kAdditionsPerTask + stage.fan_in - 1) / stage.fan_in;
  const std::vector<uint32_t> left = FoldAffinePoints<F>(stage, pool);
  ForEachPack<F>(pool, left.size(), grain, [&](const Each<uint32_t>& places) {
    const auto items = ForLanes([&](int lane) { return left[places[lane]]; });
    const auto own = ForLanes([&](int lane) { return stage.FirstLayerOf(items[lane]); });
    const auto total = [&](int lane) -> G1& { return stage.totals[items[lane]]; };
    uint32_t layer = stage.fan_in;
    const auto next_layer = [&] {
      --layer;
      return LoadPoints<F>([&](int lane) -> G1& { return own[lane][layer * stage.stride]; });
    };
    auto sum = stage.last() && stage.resume ? LoadPoints<F>(total) : next_layer();
    while (layer > 0) {
      if (stage.doublings > 0) sum = Law::Double(sum, stage.doublings);
      sum = Law::Add(sum, next_layer());
    }
    StorePoints(sum, [&](int lane) -> G1& { return stage.last() ? total(lane) : *own[lane]; });
  });
}

template <typename F>
void RunInPacks(const AddLayer& stage, ThreadPool& pool) {
  const Fp beta = Beta(), powers_of_beta[] = {Fp::One(), beta, beta.Square()};
  ForEachPack<F>(pool, stage.extent().items(), kAdditionsPerTask, [&](const Each<uint32_t>& items) {
    const auto ops = ForLanes([&](int lane) { return stage.ops[items[lane] / stage.columns]; });
    const auto slot = [&](uint32_t AddOp::* which) {
      return [&, which](int lane) -> G1& {
        return stage.slots[ops[lane].*which * stage.columns + items[lane] % stage.columns];
      };
    };
    const auto power = [&](int lane) { return ops[lane].unit.exponent % 3; };
    Projective<F> second = LoadPoints<F>(slot(&AddOp::second));
    if (ForLanes(power) != Each<int>{}) {
      second.x *= F::Load([&](int lane) -> const Fp& { return powers_of_beta[power(lane)]; });
    }
    second.y = second.y.NegatedWhere([&](int lane) { return ops[lane].unit.exponent % 2 != 0; });
    StorePoints(Alone<F>::Add(LoadPoints<F>(slot(&AddOp::first)), second), slot(&AddOp::target));
  });
}

// Each lane's point times its own constant. As in ApplyChain, no addition has a special case.
template <typename F>
Projective<F> ApplyWindows(const Projective<F>& p,
                           const Each<const std::vector<Window>*>& constants) {
  ChainDigit<F> digits[kWindowDigits];
  const F common_z = FindDigits<StepToWindowDigit>(p, digits);

  const auto lengths = ForLanes([&](int lane) { return constants[lane]->size(); });
  Jacobian<F> sum = {F::Zero(), F::Zero(), F::Zero()};
  for (size_t i = std::ranges::max(lengths); i-- > 0;) {
    const auto windows =
        ForLanes([&](int lane) { return i < lengths[lane] ? (*constants[lane])[i] : Window(); });
    const F x = F::Gather([&](int lane) -> const F& {
      return digits[windows[lane].digit].x[windows[lane].unit.exponent % 3];
    });
    const F y = F::Gather([&](int lane) -> const F& {
                  return digits[windows[lane].digit].y;
                }).NegatedWhere([&](int lane) { return windows[lane].unit.exponent % 2 != 0; });
    const auto starts = LaneMask::Where([&](int lane) { return i + 1 == lengths[lane]; });
    const auto skips = LaneMask::Where([&](int lane) { return windows[lane].zero; });
    Jacobian<F> more = sum;
    more.AddOther(x, y);
    sum = {Select(starts, x, Select(skips, sum.x, more.x)),
           Select(starts, y, Select(skips, sum.y, more.y)),
           Select(starts, F::One(), Select(skips, sum.z, more.z))};
    for (int j = 0; i > 0 && j < kWindowDoublings; ++j) sum.Double();
  }
  sum.z *= common_z;
  return sum.ToProjective();
}

template <typename F>
void RunInPacks(const ScaleLayer& stage, ThreadPool& pool) {
  struct Scaling {
    uint32_t op, source, target;
  };
  std::vector<Scaling> scalings;
  std::vector<std::vector<Window>> constants(stage.count);
  for (uint32_t n = 0; n < stage.count; ++n) {
    const ScaleOp& op = stage.ops[n];
    for (uint32_t way = 0; way < op.ways; ++way)
      scalings.push_back({n, op.source[way], op.target[way]});
    constants[n] = ToWindows({stage.steps + op.first_step, op.steps});
  }
  ForEachPack<F>(pool, scalings.size() * stage.columns, 1, [&](const Each<uint32_t>& items) {
    const auto own = ForLanes([&](int lane) { return scalings[items[lane] / stage.columns]; });
    const auto slot = [&](uint32_t Scaling::* which) {
      return [&, which](int lane) -> G1& {
        return stage.slots[own[lane].*which * stage.columns + items[lane] % stage.columns];
      };
    };
    const auto windows =
        ForLanes([&](int lane) { return &std::as_const(constants)[own[lane].op]; });
    StorePoints(ApplyWindows(LoadPoints<F>(slot(&Scaling::source)), windows),
                slot(&Scaling::target));
  });
}

}  // namespace fk20
FK20_END_FLAT
