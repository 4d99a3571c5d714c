// Multiplication by a constant that is known in advance.
//
// A split scalar a + bλ is an Eisenstein integer. Two primes of that ring are cheap to multiply a
// point by: 2, and θ = λ - λ^2, the square root of -3. Bit for bit they cost the same. A chain
// takes from its constant whichever small digit leaves the most of both, and divides them out. That
// comes to 35 additions, the table included, against 71 for `Multiply`.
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

inline constexpr int kChainDigits = 5;

// The digits are 1, 2 + λ, 3 + 2λ, 3 + λ and 4 + λ: each a unit away from the last.
FK20_HD constexpr Unit StepToDigit(int digit) {
  switch (digit) {
    case 1:
    case 2:
      return -Unit::LambdaSquared();
    case 3:
      return -Unit::Lambda();
    default:
      return Unit::One();
  }
}

// Add unit * digit, then multiply so many times by 2, and so many times by θ.
struct alignas(4) ChainStep {
  uint8_t digit;
  Unit unit;
  uint8_t doublings, thetas;
};

// The steps, most significant first. Zero has none.
std::vector<ChainStep> MakeChain(const Fr& constant);

// Lanes that hold different constants need one schedule: a digit after every three doublings. The
// 64 residues modulo 8 are zero, and eleven digits times the units. That comes to 53 additions.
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

// For points of the subgroup. A team uses the complete formulas, which have the fewest rounds.
template <typename Law, typename Point>
FK20_HD Point ApplyChain(const Point& p, const ChainStep* steps, uint32_t count) {
  ChainDigit<typename Law::F> digits[kChainDigits];
  typename Law::F z[kChainDigits] = {};
  const auto multiple = [&](int digit, Unit unit) {
    return Point{digits[digit].X(unit), digits[digit].Y(unit), z[digit]};
  };
  Point sum = p;
  FK20_NO_UNROLL
  for (int i = 0; i < kChainDigits; ++i) {
    if (i > 0) sum = Law::Add(sum, multiple(0, StepToDigit(i)));
    digits[i].SetX(sum.x);
    digits[i].y = sum.y;
    z[i] = sum.z;
  }

  sum = Point::Infinity();
  FK20_NO_UNROLL
  for (uint32_t i = 0; i < count; ++i) {
    const ChainStep step = steps[i];
    const Point term = multiple(step.digit, step.unit);
    sum = Law::TimesPowers(i == 0 ? term : Law::Add(sum, term), step.doublings, step.thetas);
  }
  return sum;
}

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
    sum.TimesTheta(step.thetas);
  }
  sum.z *= common_z;
  return sum.ToProjective();
}

}  // namespace fk20
