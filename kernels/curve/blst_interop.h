// Passing points and scalars to and from blst, on the host.
#pragma once

#include <bit>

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

}  // namespace fk20
