#pragma once

#include <cstdint>

#include "kernels/base/blst_api.h"
#include "kernels/ntt/tile.h"

namespace fk20 {

// A Tile on which blst works in place. It stores 8 bytes at a time and a copy loads 16, so copying
// a fresh result would stall a CPU for a third of a butterfly's time.
class ScalarTile : public Tile {
 public:
  // The transforms leave out all but the first `used` values.
  explicit ScalarTile(Fr (&storage)[kSize], uint32_t used = kSize) : Tile(storage), used_(used) {}

  template <typename Body>
  void ForEachScaled(uint32_t count, const Fr& factor, Body body) const {
    for (uint32_t i = 0; i < count; ++i) blst_fr_mul(At(i), At(i), Raw(factor));
    for (uint32_t i = 0; i < count; ++i) body(i, (*this)[i]);
  }

  template <typename Node>
  void Evaluate(const RootTables& roots, uint32_t size, Node node) const {
    for (uint32_t half = size / 2; half >= 1; half /= 2) {
      Level(size, half, node, [&](blst_fr* low, blst_fr* high, uint32_t root) {
        blst_fr product;
        blst_fr_mul(&product, high, Raw(roots.forward[root]));
        blst_fr_sub(high, low, &product);
        blst_fr_add(low, low, &product);
      });
    }
  }

  template <typename Node>
  void Interpolate(const RootTables& roots, uint32_t size, Node node) const {
    for (uint32_t half = 1; half < size; half *= 2) {
      Level(size, half, node, [&](blst_fr* low, blst_fr* high, uint32_t root) {
        blst_fr difference;
        blst_fr_sub(&difference, low, high);
        blst_fr_add(low, low, high);
        blst_fr_mul(high, &difference, Raw(roots.inverse[root]));
      });
    }
  }

 private:
  static const blst_fr* Raw(const Fr& x) { return reinterpret_cast<const blst_fr*>(&x); }
  blst_fr* At(uint32_t i) const { return reinterpret_cast<blst_fr*>(&(*this)[i]); }

  template <typename Node, typename Butterfly>
  void Level(uint32_t size, uint32_t half, Node node, Butterfly butterfly) const {
    for (uint32_t start = 0; start < used_; start += 2 * half) {
      const uint32_t root = RootOf(start, size, half, node);
      for (uint32_t i = start; i < start + half; ++i)
        root == 0 ? SumAndDifference(At(i), At(i + half)) : butterfly(At(i), At(i + half), root);
    }
  }

  // Either butterfly, where the root is 1.
  static void SumAndDifference(blst_fr* low, blst_fr* high) {
    const blst_fr other = *high;
    blst_fr_sub(high, low, &other);
    blst_fr_add(low, low, &other);
  }

  uint32_t used_;
};

}  // namespace fk20
