#include "kernels/plan/fk20_maps.h"

#include <vector>

#include "kernels/ntt/roots.h"
#include "kernels/plan/circuit.h"

namespace fk20 {
namespace {

// Appends the polynomial's values at the inverses of the leaves under `node`.
void EvaluateAtInverses(Circuit& circuit, uint32_t node, const Circuit::Values& coefficients,
                        Circuit::Values& results) {
  const size_t half = coefficients.size() / 2;
  if (half == 0) return results.push_back(coefficients[0]);
  Circuit::Values left, right;
  for (size_t i = 0; i < half; ++i) {
    const Circuit::Value twiddled = circuit.Scale(InverseRoots()[2 * node], coefficients[half + i]);
    left.push_back(circuit.Add(coefficients[i], twiddled));
    right.push_back(circuit.Subtract(coefficients[i], twiddled));
  }
  EvaluateAtInverses(circuit, 2 * node, left, results);
  EvaluateAtInverses(circuit, 2 * node + 1, right, results);
}

}  // namespace

Plan PlanBases(uint32_t k) {
  Circuit circuit(k);
  Circuit::Values bases;
  for (const uint32_t node : {0, 1}) EvaluateAtInverses(circuit, node, circuit.Inputs(), bases);
  return Compile(circuit, bases);
}

// Number the cells by their exponents, so that cell n has the root ω^n, with ω of order 2k. Then
//
//   proof(n) = u(n) + sum over odd d of u(n - d) * 2 / (k (1 - ω^d)).
//
// With d = 2(i + j) + 1, the even cells take a convolution of the odd ones, and the odd cells the
// very same convolution of the even ones.
Plan PlanProofs(uint32_t k, const Strategy& strategy, bool commits) {
  const auto cell = [&](uint32_t exponent) { return ReverseBits(exponent % (2 * k), 2 * k); };
  const Fr two_over_k = Fr::FromInteger(k / 2).Inverse();
  std::vector<Fr> taps;
  for (uint32_t m = 0; m < k; ++m) {
    taps.push_back(two_over_k * (Fr::One() - Roots()[cell(2 * m + 1)]).Inverse());
  }
  const Convolution convolution(taps, strategy);

  Circuit circuit(2 * k);
  const Circuit::Values u = circuit.Inputs();
  Circuit::Values outputs = u;
  for (const uint32_t parity : {0, 1}) {
    Circuit::Values others;
    for (uint32_t j = 0; j < k; ++j) others.push_back(u[cell(2 * k + parity - 2 * j - 1)]);
    const Circuit::Values sums = convolution.Apply(circuit, others);
    for (uint32_t i = 0; i < k; ++i) {
      const uint32_t n = cell(2 * i + parity);
      outputs[n] = circuit.Add(u[n], sums[i]);
    }
  }
  if (!commits) return Compile(circuit, outputs);

  // By Parseval, the commitment is 2/k times the sum of s_j u_j over the first k cells.
  Circuit::Values terms;
  for (uint32_t j = 0; j < k; j += 2) {
    terms.push_back(circuit.Scale(two_over_k * Roots()[j], circuit.Subtract(u[j], u[j + 1])));
  }
  outputs.push_back(circuit.Sum(terms));
  return Compile(circuit, outputs);
}

}  // namespace fk20
