// The two primes of BLS12-381, and blst's arithmetic modulo each.
#pragma once

#include "kernels/base/blst_api.h"
#include "kernels/field/limbs.h"

namespace fk20 {

// r, the order of the groups.
struct ScalarPrime {
  static constexpr int kLimbs = 8;
  static constexpr auto kModulus =
      Limbs<kLimbs>::FromHex("73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001");

  using Blst = blst_fr;
  static constexpr auto kAdd = blst_fr_add, kSubtract = blst_fr_sub, kMultiply = blst_fr_mul;
  static constexpr auto kSquare = blst_fr_sqr, kInvert = blst_fr_inverse;
};

// p, the field of the coordinates.
struct BasePrime {
  static constexpr int kLimbs = 12;
  static constexpr auto kModulus = Limbs<kLimbs>::FromHex(
      "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf"
      "6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab");

  using Blst = blst_fp;
  static constexpr auto kAdd = blst_fp_add, kSubtract = blst_fp_sub, kMultiply = blst_fp_mul;
  static constexpr auto kSquare = blst_fp_sqr, kInvert = blst_fp_inverse;
};

}  // namespace fk20
