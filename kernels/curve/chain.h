// Multiplication by a constant that is known in advance.
//
// A split scalar a + bλ is an Eisenstein integer. Of the 64 residues modulo 8, the 48 odd ones are
// eight small numbers times the six units. Taking those as digits gives a non-adjacent form with
// one addition in 3.3 doublings: 45 additions in all, the table included, against 71 for
// `Multiply`.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/base/host_device.h"
#include "kernels/curve/g1.h"
#include "kernels/curve/group_law.h"
#include "kernels/curve/jacobian.h"
#include "kernels/field/field.h"

namespace fk20 {

inline constexpr int kChainDigits = 8;

// The digits are 1, 1 - λ, 2 - λ, 3 - λ, 3, 3 + λ, 4 + λ and 5 + 2λ: each a unit away from the
// last.
FK20_HD constexpr Unit StepToDigit(int digit) {
  switch (digit) {
    case 1:
      return -Unit::Lambda();
    case 4:
    case 5:
      return Unit::Lambda();
    case 7:
      return -Unit::LambdaSquared();
    default:
      return Unit::One();
  }
}

// Add unit * digit, then double so many times.
struct alignas(4) ChainStep {
  uint8_t digit;
  Unit unit;
  uint8_t doublings;
};

// The steps, most significant first. Zero has none.
std::vector<ChainStep> MakeChain(const Fr& constant);

// Lanes that hold different constants need one schedule: a digit after every three doublings. The
// even residues then take three more digits, and zero. That comes to 53 additions.
inline constexpr int kWindowDigits = 11, kWindowDoublings = 3;

// 1, 1 - λ, 2 - λ, 2 - 2λ, 3 - λ, 4, 3, 2, 3 + λ, 4 + λ and 5 + 2λ.
constexpr Unit StepToWindowDigit(int digit) {
  constexpr Unit kOne = Unit::One(), kLambda = Unit::Lambda(), kBoth = -Unit::LambdaSquared();
  constexpr Unit kSteps[kWindowDigits] = {kOne,  -kLambda, kOne,  -kLambda, kBoth, kBoth,
                                          -kOne, -kOne,    kBoth, kOne,     kBoth};
  return kSteps[digit];
}

struct Window {
  bool zero = true;
  uint8_t digit = 0;
  Unit unit;
};

// A chain's constant in windows, least significant first.
std::vector<Window> ToWindows(std::span<const ChainStep> chain);

// For points of the subgroup. `Point` is the law's, or in tests a discrete logarithm.
template <typename Law, typename Point>
FK20_HD Point ApplyChain(const Point& p, const ChainStep* steps, uint32_t count) {
  Point digits[kChainDigits];
  digits[0] = p;
  FK20_NO_UNROLL
  for (int i = 1; i < kChainDigits; ++i) digits[i] = Law::Add(digits[i - 1], StepToDigit(i) * p);

  Point sum = Point::Infinity();
  FK20_NO_UNROLL
  for (uint32_t i = 0; i < count; ++i) {
    const ChainStep step = steps[i];
    const Point term = step.unit * digits[step.digit];
    sum = Law::Double(i == 0 ? term : Law::Add(sum, term), step.doublings);
  }
  return sum;
}

// A small multiple of a point, times each power of λ.
template <typename F>
struct ChainDigit {
  F x[3], y;

  FK20_HD void SetX(const F& value) {
    x[0] = value;
    x[1] = value * F(Beta<typename F::Constant>());
    x[2] = -(value + x[1]);
  }
  // The coordinates of its product with a unit.
  FK20_HD F X(Unit unit) const { return x[unit.exponent % 3]; }
  FK20_HD F Y(Unit unit) const { return Select(unit.exponent % 2 != 0, -y, y); }
};

// Finds the multiples of p along a walk, and returns the Jacobian z that they share: zero, if p is
// infinity. Such points are affine points of an isomorphic curve, on which the same formulas hold
// (libsecp256k1's "effective affine" technique), so adding one is a mixed addition.
template <Unit (*kStepTo)(int), typename F, int kCount>
FK20_HD F FindDigits(const Projective<F>& p, ChainDigit<F> (&digits)[kCount]) {
  auto sum = Jacobian<F>::From(p);
  digits[0].SetX(sum.x);
  digits[0].y = sum.y;
  sum.z = F::One();
  FK20_NO_UNROLL
  for (int i = 1; i < kCount; ++i) {
    digits[i].x[1] = sum.AddOther(digits[0].X(kStepTo(i)), digits[0].Y(kStepTo(i)));
    digits[i].x[0] = sum.x;
    digits[i].y = sum.y;
  }
  // Brings every digit to the last one's z. Until then x[1] holds how much z grew on the way to it.
  const F common_z = sum.z * p.z;
  F growth = F::One();
  FK20_NO_UNROLL
  for (int i = kCount - 1; i >= 0; --i) {
    const F ratio = growth, squared = ratio.Square();
    growth *= digits[i].x[1];
    digits[i].y *= squared * ratio;
    digits[i].SetX(digits[i].x[0] * squared);
  }
  return common_z;
}

// A lone thread can do with less. The operands of an addition are different multiples of p, too
// small to differ by a multiple of r, so they are never equal or opposite.
template <typename Law, typename Point>
  requires(Law::kThreads == 1)
FK20_HD Point ApplyChain(const Point& p, const ChainStep* steps, uint32_t count) {
  using F = typename Law::F;
  if (count == 0) return Point::Infinity();
  ChainDigit<F> digits[kChainDigits];
  const F common_z = FindDigits<StepToDigit>(p, digits);

  Jacobian<F> sum = {};
  FK20_NO_UNROLL
  for (uint32_t i = 0; i < count; ++i) {
    const ChainStep step = steps[i];
    const F x = digits[step.digit].X(step.unit), y = digits[step.digit].Y(step.unit);
    if (i == 0) {
      sum = {x, y, F::One()};
    } else {
      sum.AddOther(x, y);
    }
    FK20_NO_UNROLL
    for (int j = 0; j < step.doublings; ++j) sum.Double();
  }
  sum.z *= common_z;
  return sum.ToProjective();
}

}  // namespace fk20
