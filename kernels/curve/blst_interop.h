// Passing points and scalars to and from blst, on the host.
#pragma once

#include <blst.h>

#include <bit>

#include "kernels/curve/g1.h"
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

inline blst_scalar ToBlst(const Fr& x) { return std::bit_cast<blst_scalar>(x.ToCanonical()); }

// Whether e(a, b) = e(c, d).
inline bool PairingsAgree(const Affine& a, const blst_p2_affine& b, const Affine& c,
                          const blst_p2_affine& d) {
  const auto miller_loop = [](const Affine& p, const blst_p2_affine& q) {
    blst_fp12 result = *blst_fp12_one();
    const blst_p1_affine point = ToBlst(p);
    if (!p.IsInfinity() && !blst_p2_affine_is_inf(&q)) blst_miller_loop(&result, &q, &point);
    return result;
  };
  const blst_fp12 left = miller_loop(a, b), right = miller_loop(c, d);
  return blst_fp12_finalverify(&left, &right);
}

}  // namespace fk20
