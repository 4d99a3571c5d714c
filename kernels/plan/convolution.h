#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/field/field.h"
#include "kernels/plan/circuit.h"

namespace fk20 {

// How to trade scalings against additions and depth.
struct Strategy {
  // 2 is Karatsuba. 4 and 8 take fewer scalings, and more rounds of additions.
  uint32_t toom_radix = 4;
  // Larger factors are halved by a level of the FFT, which adds two rounds of scalings.
  uint32_t largest_toom = UINT32_MAX;
};

// The map y[i] = sum over j of taps[(i + j) mod n] v[j], for n a power of two.
//
// Its matrix is factored as E^T D E. E reduces v, as a polynomial, by the factors X^m + 1 of
// X^n - 1, and evaluates each remainder at Toom-Cook's points, all with additions alone. D is
// diagonal, and holds everything that depends on the taps, Toom-Cook's interpolation included.
class Convolution {
 public:
  Convolution(std::span<const Fr> taps, const Strategy& strategy);

  Circuit::Values Apply(Circuit& circuit, const Circuit::Values& v) const;

 private:
  void SplitNode(uint32_t node, std::span<const Fr> taps, const Circuit::Values& v);
  void ToomCook(std::span<const Fr> antidiagonals, const Circuit::Values& v);

  Strategy strategy_;
  Circuit evaluation_;        // E,
  Circuit::Values leaves_;    // its outputs,
  std::vector<Fr> diagonal_;  // and D.
};

}  // namespace fk20
