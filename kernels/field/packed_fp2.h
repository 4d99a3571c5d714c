// Eight elements of Fp2 = Fp[u]/(u^2 + 1) side by side.
#pragma once

#include <array>
#include <span>

#include "kernels/field/packed.h"
#include "kernels/field/words.h"

FK20_BEGIN_FLAT
namespace fk20 {

// One product for each lane, whose two factors may come from any lanes.
struct PickedProduct {
  Picks left, right;
};

template <typename Isa>
struct PackedFp2 {
  using F = PackedFp<Isa>;

  // Ready for Karatsuba's three products. The limbs of re + im must be below 2^62.
  struct Factor {
    explicit Factor(const PackedFp2& x)
        : parts{x.re.Operand(), x.im.Operand(), (x.re + x.im).Operand()} {}

    std::array<F, 3> parts;
  };
  // The sixteen lanes that a factor is picked from.
  struct Factors {
    const Factor &first, &second;
  };

  static PackedFp2 Pick(const PackedFp2& a, const PackedFp2& b, const Picks& picks) {
    return {F::Pick(a.re, b.re, picks), F::Pick(a.im, b.im, picks)};
  }

  // 384 multiply-adds for each product, and 256 to reduce the sum. With n products, its parts are
  // below 2p in size, and their limbs below 34n * 2^52.
  static PackedFp2 Sum(std::span<const PickedProduct> products, Factors left, Factors right) {
    return F::Run([&]() FK20_FLAT_LAMBDA {
      typename F::Wide sums[3];
      for (int part = 0; part < 3; ++part) {
        typename F::Wide sum;
        for (const PickedProduct& each : products) {
          sum.Add(F::Pick(left.first.parts[part], left.second.parts[part], each.left),
                  F::Pick(right.first.parts[part], right.second.parts[part], each.right));
        }
        sums[part] = sum;
      }
      auto& [re, im, both] = sums;
      (both -= re) -= im;
      return PackedFp2{(re -= im).Reduce(), both.Reduce()};
    });
  }

  PackedFp2 operator+(const PackedFp2& b) const { return {re + b.re, im + b.im}; }
  PackedFp2 operator-(const PackedFp2& b) const { return {re - b.re, im - b.im}; }
  // ξ = 1 + u
  PackedFp2 TimesXi() const { return {re - im, re + im}; }
  PackedFp2 Carried() const { return {re.Carried(), im.Carried()}; }
  PackedFp2 Reduced() const { return {re.Reduced(), im.Reduced()}; }

  F re, im;
};

}  // namespace fk20
FK20_END_FLAT
