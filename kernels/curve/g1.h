// Points of BLS12-381's curve y^2 = x^3 + 4, and the maps on them that cost next to nothing.
#pragma once

#include <cstdint>

#include "kernels/base/host_device.h"
#include "kernels/field/field.h"

namespace fk20 {

// Laid out like blst_p1_affine. Infinity is (0, 0); no other point has y = 0.
struct Affine {
  Fp x, y;

  FK20_HD static Affine Infinity() { return {Fp::Zero(), Fp::Zero()}; }
  FK20_HD bool IsInfinity() const { return y.IsZero(); }
  bool operator==(const Affine&) const = default;
};

// Homogeneous coordinates: the point (x/z, y/z). Infinity is (0, y, 0) with y nonzero.
template <typename F>
struct Projective {
  F x, y, z;

  FK20_HD static Projective Infinity() { return {F::Zero(), F::One(), F::Zero()}; }
  FK20_HD bool IsInfinity() const { return z.IsZero(); }
  FK20_HD Projective Tight() const { return {x.Tight(), y.Tight(), z.Tight()}; }

  FK20_HD static Projective FromAffine(const Affine& p) {
    const bool infinite = p.IsInfinity();
    return {p.x, Select(infinite, Fp::One(), p.y), Select(infinite, Fp::Zero(), Fp::One())};
  }

  // Every point pays for its own inversion, so infinity cannot harm a neighbour.
  FK20_HD Affine ToAffine() const {
    const Fp inverse = z.Inverse();
    return {x * inverse, y * inverse};
  }
};

// The form in which points lie in memory.
using G1 = Projective<Fp>;

// A sixth root of unity among the scalars: (-λ)^exponent, where λ^2 + λ + 1 = 0 modulo r. A point
// is multiplied by λ when its x is multiplied by β, a cube root of unity in Fp.
struct Unit {
  uint8_t exponent = 0;

  FK20_HD static constexpr Unit One() { return {0}; }
  FK20_HD static constexpr Unit MinusOne() { return {3}; }
  FK20_HD static constexpr Unit Lambda() { return {4}; }
  FK20_HD static constexpr Unit LambdaSquared() { return {2}; }

  FK20_HD constexpr Unit operator*(Unit other) const {
    return {static_cast<uint8_t>((exponent + other.exponent) % 6)};
  }
  FK20_HD constexpr Unit operator-() const { return *this * MinusOne(); }
  FK20_HD constexpr Unit Inverse() const { return {static_cast<uint8_t>((6 - exponent) % 6)}; }
  bool operator==(const Unit&) const = default;

  Fr ToScalar() const {
    constexpr Fr kLambda = Fr::FromHex("ac45a4010001a40200000000ffffffff");
    Fr result = Fr::One();
    for (int i = 0; i < exponent; ++i) result *= -kLambda;
    return result;
  }
};

template <typename Constant = Fp>
FK20_HD Constant Beta() {
  constexpr auto kBeta = Constant::FromHex(
      "1a0111ea397fe699ec02408663d4de85aa0d857d89759ad4"
      "897d29650fb85f9b409427eb4f49fffd8bfd00000000aaac");
  return kBeta;
}

// β - β^2, a square root of -3 in Fp. It goes with θ = λ - λ^2 as β goes with λ.
template <typename Constant>
FK20_HD Constant RootOfMinus3() {
  constexpr auto kRoot = Constant::FromHex(
      "1a0111ea397fe6998ce8d956845e1033efa3bf761f6622e9"
      "abc9802928bfc912627c4fd7ed3ffffb5dfb00000001aaae");
  return kRoot;
}

// At most one multiplication.
template <typename F>
FK20_HD Projective<F> operator*(Unit unit, const Projective<F>& point) {
  Projective<F> p = point;
  using Constant = typename F::Constant;
  constexpr auto kBetaSquared = Constant::FromHex(
      "5f19672fdf76ce51ba69c6076a0f77eaddb3a93be6f89688de17d813620a00022e01fffffffefffe");
  const int power = unit.exponent % 3;
  if (F::ForAnyThread(power != 0)) {
    p.x = Select(power == 0, p.x, p.x * F(Select(power == 1, Beta<Constant>(), kBetaSquared)));
  }
  p.y = Select(unit.exponent % 2 != 0, -p.y, p.y);
  return p;
}

}  // namespace fk20
