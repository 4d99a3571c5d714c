// Toom-Cook's evaluation points, chosen so that evaluating takes additions only.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/curve/g1.h"
#include "kernels/field/field.h"
#include "kernels/plan/circuit.h"

namespace fk20 {

// The point x = size * unit, or its reciprocal, which is x with the coefficients reversed.
struct ToomPoint {
  uint32_t norm;  // 0, 1, 3 or 4, for a size of 0, 1, 1 - λ or 2.
  Unit unit;
  bool reciprocal = false;
  // For any t[0], ..., t[2 radix - 2], let d be the sum of weights[m] t[m] at each point. Then t[m]
  // is the sum of d x^m over the points.
  std::vector<Fr> weights;

  Circuit::Value Evaluate(Circuit& circuit, Circuit::Values coefficients) const;
};

// The 2 radix - 1 points for a radix of 2, 4, 8 or 16.
std::span<const ToomPoint> ToomPoints(uint32_t radix);

}  // namespace fk20
