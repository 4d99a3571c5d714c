// Passing points and scalars to and from blst, on the host.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "kernels/base/blst_api.h"
#include "kernels/curve/g1.h"
#include "kernels/curve/jacobian.h"
#include "kernels/field/field.h"

namespace fk20 {

inline constexpr size_t kScalarBits = 255;

inline Affine FromBlst(const blst_p1_affine& p) { return std::bit_cast<Affine>(p); }
inline blst_p1_affine ToBlst(const Affine& p) { return std::bit_cast<blst_p1_affine>(p); }

inline Affine FromBlst(const blst_p1& p) {
  blst_p1_affine affine;
  blst_p1_to_affine(&affine, &p);
  return FromBlst(affine);
}

inline G1 ToG1(const blst_p1& p) { return std::bit_cast<Jacobian<Fp>>(p).ToProjective(); }

inline blst_scalar ToBlst(const Fr& x) { return std::bit_cast<blst_scalar>(x.ToCanonical()); }

// The multiples 1 to 2^(window - 1) of each point. blst takes stack in
// proportion, so it gets a few points at a time.
inline std::vector<blst_p1_affine> WindowTable(std::span<const blst_p1_affine> points,
                                               size_t window) {
  constexpr size_t kEntriesAtOnce = 64;
  const size_t each = size_t{1} << (window - 1), step = std::max<size_t>(kEntriesAtOnce / each, 1);
  std::vector<blst_p1_affine> table(points.size() * each);
  for (size_t first = 0; first < points.size(); first += step) {
    const blst_p1_affine* const some[] = {&points[first], nullptr};
    blst_p1s_mult_wbits_precompute(&table[first * each], window, some,
                                   std::min(step, points.size() - first));
  }
  return table;
}

}  // namespace fk20
