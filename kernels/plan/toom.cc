#include "kernels/plan/toom.h"

#include <algorithm>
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

std::vector<ToomPoint> MakePoints(uint32_t radix) {
  // Cheapest first: 0, ∞, the units, twice the units, 1/2. Opposite points share most of their
  // work.
  std::vector<ToomPoint> points = {{.size = 0}, {.size = 0, .reciprocal = true}};
  for (const uint32_t size : {1, 2}) {
    for (const Unit unit : {Unit::One(), Unit::Lambda(), Unit::LambdaSquared()}) {
      points.push_back({.size = size, .unit = unit});
      points.push_back({.size = size, .unit = -unit});
    }
  }
  points.push_back({.size = 2, .reciprocal = true});

  const size_t n = 2 * radix - 1;
  points.resize(n);
  Matrix powers(n, std::vector<Fr>(n));
  for (size_t i = 0; i < n; ++i) {
    const Fr x = Fr::FromInteger(points[i].size) * points[i].unit.ToScalar();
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

// Folds the upper half of the coefficients onto the lower, again and again. Points with a common
// power share the first folds.
Circuit::Value ToomPoint::Evaluate(Circuit& circuit, Circuit::Values coefficients) const {
  if (reciprocal) std::ranges::reverse(coefficients);
  for (size_t half = coefficients.size() / 2; half >= 1 && size != 0; half /= 2) {
    for (size_t i = 0; i < half; ++i) {
      Circuit::Value upper = coefficients[half + i];
      for (size_t power = 0; power < half; ++power) {
        upper = unit * (size == 2 ? circuit.Add(upper, upper) : upper);
      }
      coefficients[i] = circuit.Add(coefficients[i], upper);
    }
  }
  return coefficients[0];
}

std::span<const ToomPoint> ToomPoints(uint32_t radix) {
  const auto& points = Lasting([] {
    return std::map<uint32_t, std::vector<ToomPoint>>{
        {2, MakePoints(2)}, {4, MakePoints(4)}, {8, MakePoints(8)}};
  });
  return points.at(radix);
}

}  // namespace fk20
