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

// The first half of a pairing.
inline blst_fp12 MillerLoop(const Affine& p, const blst_p2_affine& q) {
  blst_fp12 result = *blst_fp12_one();
  const blst_p1_affine point = ToBlst(p);
  if (!p.IsInfinity() && !blst_p2_affine_is_inf(&q)) blst_miller_loop(&result, &q, &point);
  return result;
}

inline bool PairingsAgree(const blst_fp12& a, const blst_fp12& b) {
  return blst_fp12_finalverify(&a, &b);
}

}  // namespace fk20
