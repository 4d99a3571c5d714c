// Multiplication by a constant that is known in advance.
//
// A split scalar a + bλ is an Eisenstein integer. Of the 64 residues modulo 8, the 48 odd ones are
// eight small numbers times the six units. Taking those as digits gives a non-adjacent form with
// one addition in 3.3 doublings: 45 additions in all, the table included, against 71 for
// `Multiply`.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/curve/g1.h"
#include "kernels/field/field.h"
#include "kernels/host_device.h"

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

// For points of the subgroup. `Point` is G1, or in tests a discrete logarithm.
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
    sum = i == 0 ? term : Law::Add(sum, term);
    FK20_NO_UNROLL
    for (int j = 0; j < step.doublings; ++j) sum = Law::Double(sum);
  }
  return sum;
}

}  // namespace fk20
