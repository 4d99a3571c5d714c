// Scalars as point multiplication wants them: split in two (Gallant, Lambert and Vanstone), and
// read in signed digits.
#pragma once

#include <cstdint>

#include "kernels/base/host_device.h"
#include "kernels/curve/g1.h"
#include "kernels/field/field.h"
#include "kernels/field/limbs.h"

namespace fk20 {

inline constexpr uint32_t kHalfBits = 128;

FK20_HD Limbs<4> LambdaLimbs() {
  constexpr auto kLambda = Limbs<4>::FromHex("ac45a4010001a40200000000ffffffff");
  return kLambda;
}

// k/λ with one limb after the point, for k < r. It is never too large, and less than 2^-31 too
// small.
FK20_HD Limbs<5> OverLambda(const Limbs<8>& k) {
  constexpr auto kReciprocal = Limbs<6>::FromHex("17c6becf1e01faadd63f6e522f6cfee30389f49a7");
  return FullProduct(k, kReciprocal).Slice<8, 5>();
}

// The scalar half[0] + λ half[1]. The halves are signed, in two's complement.
struct SplitScalar {
  Limbs<4> half[2];

  // r = λ^2 + λ + 1. So k = k0 + qλ with q = round(k/λ) leaves |k0| at about λ/2 at most, and
  // taking r away when q is large does the same for q. As λ/2 < 0.68 * 2^127, both fit with their
  // signs.
  FK20_HD static SplitScalar From(const Fr& scalar) {
    constexpr auto kHalfLambda = Limbs<4>::FromHex("5622d2008000d201000000007fffffff");
    constexpr Limbs<4> kOne = {1};
    const Limbs<8> k = scalar.ToCanonical();
    const Limbs<5> estimate = OverLambda(k);
    const Limbs<4> q = estimate.Slice<1, 4>() + Limbs<4>{estimate[0] >> 31};
    const Limbs<4> rest = k.Slice<0, 4>() - FullProduct(q, LambdaLimbs()).Slice<0, 4>();
    const bool large = kHalfLambda < q;
    return {{Select(large, rest - kOne, rest), Select(large, q - LambdaLimbs() - kOne, q)}};
  }
};

// Booth's recoding: the digits d, with |d| <= 2^(width - 1), for which the number is the sum of
// d 2^(window * width). A digit is its bits as a signed number, plus the bit below, so there is no
// carry to pass along.
FK20_HD int32_t SignedDigit(const Limbs<4>& number, uint32_t window, uint32_t width) {
  const int first_bit = static_cast<int>(window * width) - 1;
  const int limb = first_bit >> 5;
  const uint32_t low = limb < 0 ? 0 : number[limb];
  const uint32_t high = limb < 3 ? number[limb + 1] : static_cast<int32_t>(low) >> 31;
  const auto bits = static_cast<uint32_t>((uint64_t{high} << 32 | low) >> (first_bit & 31));
  return ((static_cast<int32_t>(bits << (31 - width)) >> (31 - width)) + 1) >> 1;
}

// A point of the subgroup times a scalar whose halves fit `bits` bits with their signs. The
// sequence of additions and doublings depends on `bits` alone, so a warp stays together.
template <typename Law, typename Point>
FK20_HD Point Multiply(const Point& p, const SplitScalar& scalar, uint32_t bits = kHalfBits) {
  constexpr uint32_t kWidth = 4, kLargest = 1 << (kWidth - 1);
  Point multiples[kLargest + 1] = {Point::Infinity(), p};
  FK20_NO_UNROLL
  for (uint32_t i = 2; i <= kLargest; ++i) multiples[i] = Law::Add(multiples[i - 1], p);

  Point sum = Point::Infinity();
  FK20_NO_UNROLL
  for (uint32_t window = (bits - 1) / kWidth;; --window) {
    FK20_NO_UNROLL
    for (int half = 0; half < 2; ++half) {
      const int32_t digit = SignedDigit(scalar.half[half], window, kWidth);
      const Unit unit = half == 0 ? Unit::One() : Unit::Lambda();
      sum = Law::Add(sum, (digit < 0 ? -unit : unit) * multiples[digit < 0 ? -digit : digit]);
    }
    if (window == 0) return sum;
    sum = Law::Double(sum, kWidth);
  }
}

}  // namespace fk20
