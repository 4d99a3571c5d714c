// The pairing, with one element of Fp12 in the lanes. See docs/algorithm.md, "The pairing".
#pragma once

#include <array>
#include <cstddef>

#include "kernels/base/blst_api.h"
#include "kernels/curve/miller.h"
#include "kernels/field/packed_fp12.h"

FK20_BEGIN_FLAT
namespace fk20 {

// The values of line n of both pairings, as PackedFp12::TimesLine takes them.
template <typename Isa>
PackedFp2<Isa>::Factor LineValues(const std::array<const Pairing*, 2>& pairings, size_t n,
                                  const PackedFp<Isa>& scales) {
  using F = PackedFp<Isa>;
  static constexpr Picks kRe = {0, 2, 4, 6}, kIm = {1, 3, 5, 7};
  return F::Run([&]() FK20_FLAT_LAMBDA {
    const auto part = [&](int lane) -> const Fp& { return pairings[lane / 4]->lines[n][lane % 4]; };
    const F parts = F::Load(part) * scales;
    return
        typename PackedFp2<Isa>::Factor({F::Pick(parts, parts, kRe), F::Pick(parts, parts, kIm)});
  });
}

// As JointMillerLoop.
template <typename Isa>
PackedFp12<Isa> MillerLoopInLanes(const Pairing& first, const Pairing& second) {
  const std::array pairings = {&first, &second};
  const auto scales = PackedFp<Isa>::Load(
      [&](int lane) -> const Fp& { return pairings[lane / 4]->scales[lane % 4]; });
  auto f = PackedFp12<Isa>::FromBlst(*blst_fp12_one());
  const auto multiply = [&](size_t n) {
    const auto values = LineValues(pairings, n, scales);
    f = f.TimesLine(values, 0).TimesLine(values, 1);
  };
  WalkMillerLoop([&] { f = f.Square(); }, multiply);
  return f;
}

// To the power 3 (p^12 - 1)/r. `f` is not zero. The inversion and the three powers of p are
// blst's, as they are a small part of the time.
template <typename F12>
F12 FinalPower(const F12& f) {
  const auto frobenius = [](const F12& x, size_t times) {
    blst_fp12 result = x.ToBlst();
    blst_fp12_frobenius_map(&result, &result, times);
    return F12::FromBlst(result);
  };
  const auto to_z = [](const F12& x) {
    F12 power = x;
    for (int bit = kParameterTopBit - 1; bit >= 0; --bit) {
      power = power.CyclotomicSquare();
      if ((kCurveParameter >> bit & 1) != 0) power = power * x;
    }
    return power.Conjugate();
  };

  // (p^6 - 1)(p^2 + 1) leads into the cyclotomic subgroup.
  blst_fp12 inverse = f.ToBlst();
  blst_fp12_inverse(&inverse, &inverse);
  F12 base = f.Conjugate() * F12::FromBlst(inverse);
  base = frobenius(base, 2) * base;

  // The rest is (z - 1)^2 (z + p)(z^2 + p^2 - 1) + 3: Hayashida, Hayasaka and Teruya, "Efficient
  // final exponentiation via cyclotomic structure for pairings over families of elliptic curves".
  F12 x = base;
  for (int i = 0; i < 2; ++i) x = to_z(x) * x.Conjugate();
  x = to_z(x) * frobenius(x, 1);
  x = to_z(to_z(x)) * frobenius(x, 2) * x.Conjugate();
  return x * base.CyclotomicSquare() * base;
}

}  // namespace fk20
FK20_END_FLAT
