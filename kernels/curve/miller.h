// Miller's loop for points of G2 that are known beforehand. See docs/algorithm.md, "The pairing".
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "kernels/base/blst_api.h"
#include "kernels/curve/g1.h"
#include "kernels/field/field.h"

namespace fk20 {

// The curve's parameter z is minus this.
inline constexpr uint64_t kCurveParameter = 0xd201000000010000;
inline constexpr int kParameterTopBit = std::bit_width(kCurveParameter) - 1;

// At the point (x, y) of G1 it has the value a/y + (bx/y) w^2 + w^3. These are the two parts of a,
// and then those of b.
using Line = std::array<Fp, 4>;
using Lines = std::array<Line, kParameterTopBit + std::popcount(kCurveParameter) - 1>;

// `q` is in G2.
Lines LinesOf(const blst_p2_affine& q);

// A pairing that is yet to be computed.
struct Pairing {
  // `p` is in G1. Infinity needs no care: each line is then w^3, which the final power takes to 1.
  Pairing(const G1& p, const Lines& of_q);

  const Lines& lines;
  Line scales;  // Times these, the parts of a line are those of its value.
};

// Calls square(), and multiply(n) for each line n, in the loop's order.
void WalkMillerLoop(auto square, auto multiply) {
  size_t line = 0;
  for (int bit = kParameterTopBit - 1; bit >= 0; --bit) {
    square();
    multiply(line++);
    if ((kCurveParameter >> bit & 1) != 0) multiply(line++);
  }
}

// One loop for the product of two pairings, with blst's Fp12.
blst_fp12 JointMillerLoop(const Pairing& first, const Pairing& second);

}  // namespace fk20
