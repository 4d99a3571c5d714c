#include "kernels/plan/toom.h"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "kernels/base/lasting.h"

namespace fk20 {
namespace {

using Matrix = std::vector<std::vector<Fr>>;

// Gauss and Jordan's elimination.
Matrix Invert(Matrix matrix) {
  const size_t n = matrix.size();
  for (size_t i = 0; i < n; ++i) {
    matrix[i].resize(2 * n, Fr::Zero());
    matrix[i][n + i] = Fr::One();
  }
  for (size_t i = 0; i < n; ++i) {
    std::swap(matrix[i], *std::find_if(matrix.begin() + i, matrix.end(),
                                       [&](const auto& row) { return !row[i].IsZero(); }));
    const Fr inverse = matrix[i][i].Inverse();
    for (Fr& entry : matrix[i]) entry *= inverse;
    for (size_t row = 0; row < n; ++row) {
      const Fr factor = row == i ? Fr::Zero() : matrix[row][i];
      for (size_t j = 0; j < 2 * n; ++j) matrix[row][j] -= factor * matrix[i][j];
    }
  }
  for (auto& row : matrix) row.erase(row.begin(), row.begin() + n);
  return matrix;
}

Unit SizeLessOne(uint32_t norm) { return norm == 4 ? Unit::One() : -Unit::Lambda(); }

std::vector<ToomPoint> MakePoints(uint32_t radix) {
  // Cheapest first: 0, ∞, the units, and then the units times 2, 1/2, 1 - λ and its reciprocal.
  // Points of one size share most of their work, and opposite ones nearly all.
  std::vector<ToomPoint> points = {{.norm = 0}, {.norm = 0, .reciprocal = true}};
  for (ToomPoint point : {ToomPoint{.norm = 1},
                          {.norm = 4},
                          {.norm = 4, .reciprocal = true},
                          {.norm = 3},
                          {.norm = 3, .reciprocal = true}}) {
    for (const Unit unit : {Unit::One(), Unit::Lambda(), Unit::LambdaSquared()}) {
      for (const Unit signed_unit : {unit, -unit}) {
        point.unit = signed_unit;
        points.push_back(point);
      }
    }
  }

  const size_t n = 2 * radix - 1;
  points.resize(n);
  Matrix powers(n, std::vector<Fr>(n));
  for (size_t i = 0; i < n; ++i) {
    const uint32_t norm = points[i].norm;
    const Fr size = norm < 2 ? Fr::FromInteger(norm) : Fr::One() + SizeLessOne(norm).ToScalar();
    const Fr x = size * points[i].unit.ToScalar();
    Fr power = Fr::One();
    for (size_t m = 0; m < n; ++m, power *= x) {
      powers[points[i].reciprocal ? n - 1 - m : m][i] = power;
    }
  }
  Matrix weights = Invert(std::move(powers));
  for (size_t i = 0; i < n; ++i) points[i].weights = std::move(weights[i]);
  return points;
}

}  // namespace

Circuit::Value ToomPoint::Evaluate(Circuit& circuit, Circuit::Values coefficients) const {
  Circuit::Values& c = coefficients;
  if (reciprocal) std::ranges::reverse(c);
  if (norm == 0) return c[0];
  const auto times_size = [&](Circuit::Value value, size_t power) {
    for (; power > 0 && norm > 1; --power) value = circuit.Add(value, SizeLessOne(norm) * value);
    return value;
  };
  // The points of one size have the same sixth power. What is left is a polynomial in the unit.
  for (; c.size() > 6; c.pop_back()) {
    c[c.size() - 7] = circuit.Add(c[c.size() - 7], times_size(c.back(), 6));
  }
  for (size_t i = 0; i < c.size(); ++i) c[i] = times_size(c[i], i);
  // Its upper half is folded onto the lower. Units with a common power share the first folds.
  for (size_t half = std::bit_ceil(c.size()) / 2; half > 0; half /= 2) {
    const Unit power = {static_cast<uint8_t>(unit.exponent * half % 6)};
    for (size_t i = half; i < c.size(); ++i) c[i - half] = circuit.Add(c[i - half], power * c[i]);
    c.resize(half);
  }
  return c[0];
}

std::span<const ToomPoint> ToomPoints(uint32_t radix) {
  const auto& points = Lasting([] {
    return std::map<uint32_t, std::vector<ToomPoint>>{
        {2, MakePoints(2)}, {4, MakePoints(4)}, {8, MakePoints(8)}, {16, MakePoints(16)}};
  });
  return points.at(radix);
}

}  // namespace fk20
