#include "kernels/engine/runtime/fold_steps.h"

#include <limits>

namespace fk20 {
namespace {

struct FanIn {
  uint32_t layers;
  double time;
};

// How many layers to fold next, on the quickest way to fold `layers` into one. All at once is the
// least work, and a tree has the shortest chain.
FanIn QuickestFanIn(const DeviceShape& shape, FoldPoints fold, uint32_t layers) {
  constexpr double kDoublingTime = 0.65;
  FanIn best = {1, layers == 1 ? 0 : std::numeric_limits<double>::infinity()};
  for (const uint32_t fan_in : {layers, 8U, 4U, 2U}) {
    if (fan_in == 1 || fan_in > layers || fan_in == best.layers) continue;
    fold.fan_in = fan_in;
    FoldPoints rest = fold;
    rest.layers /= fan_in;
    rest.doublings *= fan_in;
    const double time =
        shape.launch_time +
        shape.Time(fold.extent()) * (fan_in - 1) * (1 + kDoublingTime * fold.doublings) +
        QuickestFanIn(shape, rest, layers / fan_in).time;
    if (time < best.time) best = {fan_in, time};
  }
  return best;
}

}  // namespace

void Fold(Stream& stream, const DeviceShape& shape, FoldPoints& fold, uint32_t layers) {
  while (layers > 1) {
    fold.fan_in = QuickestFanIn(shape, fold, layers).layers;
    stream.Launch(fold);
    layers /= fold.fan_in;
    fold.layers /= fold.fan_in;
    fold.stride *= fold.fan_in;
    fold.doublings *= fold.fan_in;
  }
}

}  // namespace fk20
