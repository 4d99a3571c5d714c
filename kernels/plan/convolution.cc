#include "kernels/plan/convolution.h"

#include <algorithm>

#include "kernels/ntt/roots.h"
#include "kernels/plan/toom.h"

namespace fk20 {

Convolution::Convolution(std::span<const Fr> taps, const Strategy& strategy)
    : strategy_(strategy), evaluation_(taps.size()) {
  SplitNode(0, taps, evaluation_.Inputs());
}

Circuit::Values Convolution::Apply(Circuit& circuit, const Circuit::Values& v) const {
  Circuit::Values products = circuit.Apply(evaluation_, leaves_, v);
  for (size_t i = 0; i < products.size(); ++i) {
    products[i] = circuit.Scale(diagonal_[i], products[i]);
  }
  return circuit.ApplyTransposed(evaluation_, leaves_, products);
}

// Here the taps go on as t[m + n] = w[node] t[m]. Such a sequence is the sum of two that do the
// same at half the length, for the node's two children. At node 0 the split is free.
void Convolution::SplitNode(uint32_t node, std::span<const Fr> taps, const Circuit::Values& v) {
  const size_t n = v.size(), half = n / 2;
  if (n == 1 || (node != 0 && n <= strategy_.largest_toom)) {
    std::vector<Fr> antidiagonals(taps.begin(), taps.end());
    for (size_t m = 0; m + 1 < n; ++m) antidiagonals.push_back(Roots()[node] * taps[m]);
    return ToomCook(antidiagonals, v);
  }
  Circuit::Values twiddled;
  for (size_t i = 0; i < half; ++i) {
    twiddled.push_back(evaluation_.Scale(Roots()[2 * node], v[half + i]));
  }
  for (const uint32_t child : {2 * node, 2 * node + 1}) {
    const Unit sign = child % 2 == 0 ? Unit::One() : Unit::MinusOne();
    std::vector<Fr> child_taps;
    Circuit::Values remainder;
    for (size_t i = 0; i < half; ++i) {
      child_taps.push_back((taps[i] + taps[half + i] * InverseRoots()[child]).Half());
      remainder.push_back(evaluation_.Add(v[i], sign * twiddled[i]));
    }
    SplitNode(child, child_taps, remainder);
  }
}

// The Hankel matrix with these 2n - 1 antidiagonals, as one smaller Hankel matrix for each point.
void Convolution::ToomCook(std::span<const Fr> antidiagonals, const Circuit::Values& v) {
  if (v.size() == 1) {
    leaves_.push_back(v[0]);
    diagonal_.push_back(antidiagonals[0]);
    return;
  }
  const uint32_t radix = std::min<uint32_t>(strategy_.toom_radix, v.size());
  const size_t block = v.size() / radix;
  for (const ToomPoint& point : ToomPoints(radix)) {
    Circuit::Values evaluations;
    for (size_t i = 0; i < block; ++i) {
      Circuit::Values coefficients;
      for (size_t b = 0; b < radix; ++b) coefficients.push_back(v[b * block + i]);
      evaluations.push_back(point.Evaluate(evaluation_, coefficients));
    }
    std::vector<Fr> smaller(2 * block - 1, Fr::Zero());
    for (size_t m = 0; m < point.weights.size(); ++m) {
      for (size_t i = 0; i < smaller.size(); ++i) {
        smaller[i] += point.weights[m] * antidiagonals[m * block + i];
      }
    }
    ToomCook(smaller, evaluations);
  }
}

}  // namespace fk20
