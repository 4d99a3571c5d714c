#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/field/words.h"
#include "kernels/ntt/tile.h"

FK20_BEGIN_FLAT
namespace fk20 {

// A Tile whose transforms do eight butterflies at once. F is a PackedFr.
template <typename F>
class PackedTile : public Tile {
 public:
  using Tile::Tile;

  template <typename Node>
  void Evaluate(const RootTables& roots, uint32_t size, Node node) const {
    const auto butterfly = [](F& low, F& high, const F& root) {
      const F a = low.Reduced(), b = high.TimesReduced(root);
      low = a + b;
      high = a - b;
    };
    const auto root = [&](uint32_t low, uint32_t half) {
      return &roots.forward[RootOf(low, size, half, node)];
    };
    if (size > kPacks) Levels(size / 2, kPacks, root, butterfly);
    if (size > 1) Levels(std::min(size, kPacks) / 2, 1, root, butterfly);
  }

  template <typename Node>
  void Interpolate(const RootTables& roots, uint32_t size, Node node) const {
    const auto butterfly = [](F& low, F& high, const F& root) {
      const F sum = low + high;
      high = (low - high).TimesReduced(root);
      low = sum.Reduced();
    };
    const auto root = [&](uint32_t low, uint32_t half) {
      return &roots.inverse[RootOf(low, size, half, node)];
    };
    if (size > 1) Levels(1, std::min(size, kPacks) / 2, root, butterfly);
    if (size > kPacks) Levels(kPacks, size / 2, root, butterfly);
  }

 private:
  static constexpr uint32_t kPacks = kSize / kLanes;

  // The levels whose butterflies span `first` places, on to those that span `last`. No butterfly
  // may cross lanes: so for short ones a lane holds an eighth of the tile, and for long ones a pack
  // holds neighbours.
  template <typename Root, typename Butterfly>
  void Levels(uint32_t first, uint32_t last, Root root, Butterfly butterfly) const {
    const uint32_t pack_stride = first < kPacks ? 1 : kLanes,
                   lane_stride = first < kPacks ? kPacks : 1;
    const auto place = [&](uint32_t pack, int lane) {
      return pack * pack_stride + lane * lane_stride;
    };
    const auto lanes_of = [&](uint32_t pack) {
      return [&, pack](int lane) -> Fr& { return (*this)[place(pack, lane)]; };
    };
    F::Run([&] {
      F packs[kPacks];
      for (uint32_t pack = 0; pack < kPacks; ++pack) packs[pack] = F::Load(lanes_of(pack));
      for (uint32_t half = first;; half = half < last ? 2 * half : half / 2) {
        const uint32_t gap = half / pack_stride;
        for (uint32_t start = 0; start < kPacks; start += 2 * gap) {
          const F roots = F::Load([&](int lane) -> const Fr& {
                            return *root(place(start, lane), half);
                          }).Carried();
          for (uint32_t i = start; i < start + gap; ++i) butterfly(packs[i], packs[i + gap], roots);
        }
        if (half == last) break;
      }
      for (uint32_t pack = 0; pack < kPacks; ++pack) packs[pack].Store(lanes_of(pack));
    });
  }
};

}  // namespace fk20
FK20_END_FLAT
