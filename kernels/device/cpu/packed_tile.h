#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/field/words.h"
#include "kernels/ntt/tile.h"

FK20_BEGIN_FLAT
namespace fk20 {

// A Tile whose transforms do eight butterflies at once. F is a PackedFr. A transform leaves its
// results in lanes, where the next may use them, until Unpack or a ForEach puts them in their
// places.
template <typename F>
class PackedTile : public Tile {
 public:
  explicit PackedTile(Fr (&storage)[kSize]) : Tile(storage) {}

  // With a Factor, or with none.
  void Unpack(const auto&... factor) const {
    if (layout_ == Layout::kNone) return;
    for (uint32_t pack = 0; pack < kPacks; ++pack)
      packs_[pack].Store([&](int lane) -> Fr& { return (*this)[Place(pack, lane)]; }, factor...);
    layout_ = Layout::kNone;
  }

  template <typename Body>
  void ForEach(uint32_t count, Body body) const {
    Unpack();
    Tile::ForEach(count, body);
  }

  template <typename Body>
  void ForEachScaled(uint32_t count, const Fr& factor, Body body) const {
    if (layout_ == Layout::kNone) Pack(Layout::kNeighbours);
    Unpack(typename F::Factor(factor));
    Tile::ForEach(count, [&](uint32_t i) { body(i, (*this)[i]); });
  }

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

  // No butterfly may cross lanes. So for short ones a lane holds an eighth of the tile, and for
  // long ones a pack holds neighbours.
  enum class Layout : uint8_t { kNone, kEighths, kNeighbours };

  uint32_t Place(uint32_t pack, int lane) const {
    return layout_ == Layout::kEighths ? pack + lane * kPacks : pack * kLanes + lane;
  }

  void Pack(Layout layout) const {
    if (layout == layout_) return;
    Unpack();
    layout_ = layout;
    F::Run([&]() FK20_FLAT_LAMBDA {
      for (uint32_t pack = 0; pack < kPacks; ++pack)
        packs_[pack] = F::Load([&](int lane) -> Fr& { return (*this)[Place(pack, lane)]; });
    });
  }

  // The levels whose butterflies span `first` places, on to those that span `last`.
  template <typename Root, typename Butterfly>
  void Levels(uint32_t first, uint32_t last, Root root, Butterfly butterfly) const {
    Pack(first < kPacks ? Layout::kEighths : Layout::kNeighbours);
    F::Run([&] {
      for (uint32_t half = first;; half = half < last ? 2 * half : half / 2) {
        const uint32_t gap = half / Place(1, 0);
        for (uint32_t start = 0; start < kPacks; start += 2 * gap) {
          const F roots = F::Load([&](int lane) -> const Fr& {
                            return *root(Place(start, lane), half);
                          }).Carried();
          for (uint32_t i = start; i < start + gap; ++i)
            butterfly(packs_[i], packs_[i + gap], roots);
        }
        if (half == last) break;
      }
    });
  }

  mutable F packs_[kPacks];
  mutable Layout layout_ = Layout::kNone;
};

}  // namespace fk20
FK20_END_FLAT
