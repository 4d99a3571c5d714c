#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/field/field.h"
#include "kernels/plan/circuit.h"

namespace fk20 {

// How to trade scalings against additions and depth.
struct Strategy {
  // 2 is Karatsuba. 4, 8 and 16 take fewer scalings, and more rounds of additions.
  uint32_t toom_radix = 4;
  // Halves each factor by the taps' symmetry, with the same effect.
  bool splits = false;
};

// The map y[i] = sum over j of taps[(i + j) mod n] v[j], for n a power of two. To be split, the
// taps must add up to a constant when they are read from both ends.
//
// As polynomials modulo X^n - 1, that is y[i] = L(X^i v), where L takes X^j to taps[j]. Its matrix
// is factored as F^T D E. E reduces v by the factors X^m + 1, and evaluates each remainder at
// Toom-Cook's points, all with additions alone. F does the same for the other side of the product.
// D is diagonal, and holds everything that depends on the taps, Toom-Cook's interpolation included.
class Convolution {
 public:
  Convolution(std::span<const Fr> taps, const Strategy& strategy);

  Circuit::Values Apply(Circuit& circuit, const Circuit::Values& v) const;

 private:
  // The coefficients of both sides of a product, in F's circuit and in E's.
  struct Sides {
    Circuit::Values left, right;
  };

  void AddFactor(const std::vector<Fr>& taps, const Sides& sides);
  void ToomCook(const std::vector<Fr>& taps, const Sides& sides, bool in_cosines);

  Strategy strategy_;
  Circuit left_, right_;      // F and E,
  Sides leaves_;              // their outputs,
  std::vector<Fr> diagonal_;  // and D.
};

}  // namespace fk20
