#include "kernels/plan/convolution.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <utility>

#include "kernels/plan/toom.h"

namespace fk20 {
namespace {

using Taps = std::vector<Fr>;

// Modulo X^m + 1: the taps of f -> L(g f), where g is the sum of these terms sign X^power.
Taps TapsTimes(const Taps& taps, std::initializer_list<std::pair<int, int>> terms) {
  const int m = static_cast<int>(taps.size());
  Taps product(m, Fr::Zero());
  for (const auto& [sign, power] : terms) {
    for (int i = 0; i < m; ++i) {
      const int place = i + power + 2 * m;
      product[i] += (place / m % 2 == 0) == (sign > 0) ? taps[place % m] : -taps[place % m];
    }
  }
  return product;
}

// A basis whose members are each a power of X plus or minus its mirror image. Member -n - offset
// would be `sign` times member n. With z = X^b + X^-b, z times member n is the sum of members n + b
// and n - b. So member n is member 0 times a monic polynomial of degree n in X + 1/X.
struct MirroredBasis {
  int offset;
  Unit sign;
};
constexpr MirroredBasis kCosines = {0, Unit::One()};     // X^n + X^-n, but member 0 is 1 and not 2.
constexpr MirroredBasis kSines = {2, Unit::MinusOne()};  // X^(n+1) - X^(-n-1)
constexpr MirroredBasis kHalfCosines = {1, Unit::One()};     // X^n + X^(-n-1)
constexpr MirroredBasis kHalfSines = {1, Unit::MinusOne()};  // X^n - X^(-n-1)

// From coefficients in such a basis to those that ToomCook takes: blocks that go with the powers of
// z = X^block + X^-block, and so on within each block. Each pass divides by z, and leaves the
// remainder below the quotient.
void ToPowers(Circuit& circuit, MirroredBasis basis, uint32_t radix,
              std::span<Circuit::Value> all) {
  const int block = static_cast<int>(all.size() / std::min<size_t>(radix, all.size()));
  for (std::span c = all; std::ssize(c) > block; c = c.subspan(block)) {
    for (int n = static_cast<int>(c.size()) - 1; n >= block; --n) {
      const int below = n - 2 * block, place = below >= 0 ? below : -below - basis.offset;
      if (place < 0 || (basis.offset == 0 && n == block)) continue;
      const Circuit::Value term = basis.offset == 0 && below == 0 ? circuit.Add(c[n], c[n]) : c[n];
      c[place] = circuit.Subtract(c[place], below >= 0 ? term : basis.sign * term);
    }
  }
  for (size_t first = 0; block > 1 && first < all.size(); first += block) {
    ToPowers(circuit, basis, radix, all.subspan(first, block));
  }
}

}  // namespace

// Modulo X^2m - 1, taps are the sum of some that repeat after m places and some that change sign.
Convolution::Convolution(std::span<const Fr> taps, const Strategy& strategy)
    : strategy_(strategy), left_(taps.size()), right_(taps.size()) {
  Taps rest(taps.begin(), taps.end());
  Sides sides = {left_.Inputs(), right_.Inputs()};
  for (size_t m = rest.size() / 2; m > 0; m /= 2) {
    Taps own(m);
    Sides remainders;
    for (size_t i = 0; i < m; ++i) {
      own[i] = (rest[i] - rest[m + i]).Half();
      rest[i] -= own[i];
      remainders.left.push_back(left_.Subtract(sides.left[i], sides.left[m + i]));
      remainders.right.push_back(right_.Subtract(sides.right[i], sides.right[m + i]));
      sides.left[i] = left_.Add(sides.left[i], sides.left[m + i]);
      sides.right[i] = right_.Add(sides.right[i], sides.right[m + i]);
    }
    AddFactor(own, remainders);
  }
  ToomCook({rest[0]}, {{sides.left[0]}, {sides.right[0]}}, false);
}

Circuit::Values Convolution::Apply(Circuit& circuit, const Circuit::Values& v) const {
  Circuit::Values products = circuit.Apply(right_, leaves_.right, v);
  for (size_t i = 0; i < products.size(); ++i) {
    products[i] = circuit.Scale(diagonal_[i], products[i]);
  }
  return circuit.ApplyTransposed(left_, leaves_.left, products);
}

// Modulo X^m + 1, the symmetry is L(X^(-n-1)) = -L(X^n). So L is zero on the product of a half
// cosine with a cosine, and of a half sine with a sine. Two products of half the size remain, each
// of polynomials in X + 1/X.
void Convolution::AddFactor(const Taps& taps, const Sides& sides) {
  const size_t m = taps.size(), half = m / 2;
  if (!strategy_.splits || m == 1) return ToomCook(taps, sides, false);
  const auto& [a, v] = sides;
  Sides cosines, sines;  // Twice the coefficients, named for the right side's basis.
  for (size_t n = 0; n < half; ++n) {
    cosines.left.push_back(left_.Add(a[n], a[m - 1 - n]));
    sines.left.push_back(left_.Subtract(a[n], a[m - 1 - n]));
    cosines.right.push_back(n == 0 ? right_.Add(v[0], v[0]) : right_.Subtract(v[n], v[m - n]));
    sines.right.push_back(n + 1 == half ? v[half] : right_.Add(v[n + 1], v[m - n - 1]));
  }
  const uint32_t radix = strategy_.toom_radix;
  ToPowers(left_, kHalfSines, radix, cosines.left);
  ToPowers(right_, kCosines, radix, cosines.right);
  ToPowers(left_, kHalfCosines, radix, sines.left);
  ToPowers(right_, kSines, radix, sines.right);

  Taps quarters;
  for (const Fr& tap : taps) quarters.push_back(tap.Half().Half());
  // The taps take in the first members of the two bases.
  ToomCook(TapsTimes(quarters, {{1, 0}, {-1, -1}}), cosines, true);
  ToomCook(TapsTimes(TapsTimes(quarters, {{1, 0}, {1, -1}}), {{1, 1}, {-1, -1}}), sines, true);
}

// Each side is a polynomial in z, whose coefficients are its blocks. z is X^block, plus X^-block if
// `in_cosines`. L of their product is a sum of smaller products, one for each point.
void Convolution::ToomCook(const Taps& taps, const Sides& sides, bool in_cosines) {
  const size_t size = sides.right.size();
  if (size == 1) {
    leaves_.left.push_back(sides.left[0]);
    leaves_.right.push_back(sides.right[0]);
    diagonal_.push_back(taps[0]);
    return;
  }
  const uint32_t radix = std::min<uint32_t>(strategy_.toom_radix, size);
  const int block = static_cast<int>(size / radix);
  std::vector<Taps> by_power = {taps};
  while (by_power.size() < 2 * radix - 1) {
    by_power.push_back(in_cosines ? TapsTimes(by_power.back(), {{1, block}, {1, -block}})
                                  : TapsTimes(by_power.back(), {{1, block}}));
  }
  for (const ToomPoint& point : ToomPoints(radix)) {
    const auto evaluate = [&](Circuit& circuit, const Circuit::Values& side) {
      Circuit::Values evaluations;
      for (int i = 0; i < block; ++i) {
        Circuit::Values coefficients;
        for (size_t b = 0; b < radix; ++b) coefficients.push_back(side[b * block + i]);
        evaluations.push_back(point.Evaluate(circuit, coefficients));
      }
      return evaluations;
    };
    Taps own(block > 1 ? taps.size() : 1, Fr::Zero());
    for (size_t power = 0; power < by_power.size(); ++power) {
      for (size_t i = 0; i < own.size(); ++i) own[i] += point.weights[power] * by_power[power][i];
    }
    ToomCook(own, {evaluate(left_, sides.left), evaluate(right_, sides.right)}, in_cosines);
  }
}

}  // namespace fk20
