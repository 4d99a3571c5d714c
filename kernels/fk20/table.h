// The fixed-base table: the multiples 1 to 2^(width - 1) of each of FK20's 8192 bases.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/curve/g1.h"
#include "kernels/field/field.h"
#include "kernels/fk20/stage.h"

namespace fk20 {

// Base j l + i is S_i(s_j), the FFT of row i of the setup.
inline constexpr uint32_t kBases = 2 * kElementsPerBlob;

struct Table {
  Affine* entries;
  uint32_t width;

  static constexpr size_t Entries(uint32_t width) { return size_t{kBases} << (width - 1); }

  // Entry n is the base times n + 1.
  FK20_HD Affine* Multiples(uint32_t base) const { return entries + (size_t{base} << (width - 1)); }
};

struct SeedTable {
  static constexpr auto kKind = StageKind::kThread;
  static constexpr auto kName = "seed table";

  const G1* bases;
  Table table;

  uint32_t size() const { return kBases; }

  FK20_HD void operator()(uint32_t base) const { *table.Multiples(base) = bases[base].ToAffine(); }
};

// Doubles the number of multiples, by adding the largest to each. The additions of a run share one
// inversion (Montgomery's trick), whose partial products wait in the entries that are to be filled.
struct ExtendTable {
  static constexpr auto kKind = StageKind::kThread;
  static constexpr auto kName = "extend table";
  static constexpr uint32_t kLongestRun = 128;

  Table table;
  uint32_t filled;

  FK20_HD uint32_t run() const { return filled < kLongestRun ? filled : kLongestRun; }
  uint32_t size() const { return kBases * (filled / run()); }

  FK20_HD void operator()(uint32_t index) const {
    const uint32_t runs = filled / run(), first = index % runs * run(), end = first + run();
    const Affine* old = table.Multiples(index / runs);
    Affine* fresh = table.Multiples(index / runs) + filled;
    const Affine top = old[filled - 1];
    // The multiples are distinct and far from opposite, so only the last addition is a doubling. If
    // the base is infinity, then every number here is zero, and so is every result.
    const auto slope_run = [&](uint32_t n) {
      return n == filled - 1 ? top.y + top.y : old[n].x - top.x;
    };
    Fp product = Fp::One();
    for (uint32_t n = first; n < end; ++n) {
      fresh[n].x = product;
      product *= slope_run(n);
    }
    Fp inverse = product.Inverse();
    for (uint32_t n = end; n-- > first;) {
      const Fp rise = n == filled - 1 ? top.x.Square().Times<3>() : old[n].y - top.y;
      const Fp slope = rise * (inverse * fresh[n].x);
      inverse *= slope_run(n);
      const Fp x = slope.Square() - top.x - old[n].x;
      fresh[n] = {x, slope * (top.x - x) - top.y};
    }
  }
};

}  // namespace fk20
