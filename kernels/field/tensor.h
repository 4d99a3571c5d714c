// Products in Fp whose reduction is done by a GPU's int8 tensor cores.
//
// Only the lower half T of a product is left to divide by R = 2^384. T over 2^352 is congruent to
// (T >> 352) plus the sum of byte_matrix.h, and one ordinary step of Montgomery's does the rest.
// With Karatsuba's method, a product then takes 120 word multiplications in place of 300.
#pragma once

#include <cstdint>

#include "kernels/base/host_device.h"
#include "kernels/field/arithmetic.h"
#include "kernels/field/byte_matrix.h"
#include "kernels/field/carry.h"
#include "kernels/field/field.h"
#include "kernels/field/limbs.h"
#include "kernels/field/montgomery.h"
#include "kernels/field/row_sum.h"

namespace fk20 {

// Takes and gives loose residues, as its base does. All the threads of a warp must multiply
// together.
class TensorMontgomery : public Montgomery<BasePrime> {
 public:
  using Inlined = TensorMontgomery;

  FK20_HD static Number Multiply(const Number& a, const Number& b) { return Karatsuba({a}, {b}); }
  FK20_HD static Number Square(const Number& a) {
    const Limbs<2 * N> square = RowSum<N>::OfSquare(a, [](RowSum<N>&, int) {}).Total();
    return square.Slice<N, N>() + OverR<LowerHalf::kOnce>(square.Slice<0, N>());
  }
  FK20_HD static Number SumOfProducts(const Number& a, const Number& b, const Number& c,
                                      const Number& d) {
    return Karatsuba({a, c}, {b, d});
  }

  FK20_HD static bool ForAnyThread(bool condition) {
#ifdef __CUDA_ARCH__
    return __any_sync(~0U, condition) != 0;
#else
    return condition;
#endif
  }

 private:
  static constexpr int kHalf = N / 2;
  using Half = Limbs<kHalf>;
  using Spacious = Limbs<kHalf + 1>;  // Room for a carry, or a sign.

  // A sum of products of halves. Its lower half is where the next product starts, for free.
  struct HalfSum {
    Half lower;
    Spacious upper;

    FK20_HD static HalfSum Of(const Half& a, const Half& b) { return From({a, b[0]}, a, b); }
    template <int M>
    FK20_HD static HalfSum Of(const Half& a, const Half& b, const Limbs<M>& addend) {
      return From({a, b[0], addend}, a, b);
    }
    FK20_HD void Add(const Half& a, const Half& b) {
      const HalfSum next = Of(a, b, lower);
      *this = {next.lower, upper + next.upper};
    }

   private:
    FK20_HD static HalfSum From(RowSum<kHalf> rows, const Half& a, const Half& b) {
      FK20_UNROLL
      for (int i = 1; i < kHalf; ++i) rows.AddRow(i, a, b[i]);
      const Number total = rows.Total();
      return {total.Slice<0, kHalf>(), total.Slice<kHalf, kHalf + 1>()};
    }
  };

  // The sum of the a[i] b[i], over R. With B = 2^192, (a0 + B a1)(b0 + B b1) is
  //
  //   (1 + B)(a0 b0 + B a1 b1) + B (a0 - a1)(b1 - b0).
  //
  // In that form most additions are the addend of a product, and the matrix makes another.
  template <int kTerms>
  FK20_HD static Number Karatsuba(const Number (&a)[kTerms], const Number (&b)[kTerms]) {
    const auto lower = [](const auto& x) { return x.template Slice<0, kHalf>(); };
    const auto upper = [](const Number& x) { return x.Slice<kHalf, kHalf>(); };
    const auto difference = [](const Half& x, const Half& y) {
      return x.Slice<0, kHalf + 1>() - y.Slice<0, kHalf + 1>();
    };

    HalfSum low = HalfSum::Of(lower(a[0]), lower(b[0]));
    if constexpr (kTerms > 1) low.Add(lower(a[1]), lower(b[1]));
    const auto addend = low.upper.template Slice<0, kHalf + kTerms - 1>();
    HalfSum high = HalfSum::Of(upper(a[0]), upper(b[0]), addend);
    if constexpr (kTerms > 1) high.Add(upper(a[1]), upper(b[1]));

    HalfSum middle;
    Spacious rest = high.upper + high.lower.template Slice<0, kHalf + 1>();
    FK20_UNROLL
    for (int i = 0; i < kTerms; ++i) {
      const Spacious x = difference(lower(a[i]), upper(a[i]));
      const Spacious y = difference(upper(b[i]), lower(b[i]));
      // The product takes each negative difference for B more than it is.
      rest.SubtractIf(x[kHalf] != 0, lower(y).template Slice<0, kHalf + 1>());
      rest.SubtractIf(y[kHalf] != 0, x);
      if (i == 0) {
        middle = HalfSum::Of(lower(x), lower(y), high.lower);
      } else {
        middle.Add(lower(x), lower(y));
      }
    }

    // What lies above B^2 may be -1, but only if the lower half adds something.
    rest = rest + middle.upper;
    Half carried;
    FK20_UNROLL
    for (int i = 0; i < kHalf; ++i) {
      carried[i] = static_cast<int32_t>(rest[kHalf]) >> (i > 0 ? 31 : 0);
    }
    return Joined(lower(rest), lower(high.upper) + carried) +
           OverR<LowerHalf::kTwice>(Joined(low.lower, middle.lower));
  }

  // T/R modulo p. The matrix's sum is below 2^14 p, so this is below (1 + 2^-18) p. It is zero
  // only if T is.
  template <LowerHalf kLower>
  FK20_HD static Number OverR(const Number& t) {
    // The quarters start at limbs 0, 3, 6 and 9. So the even ones do not overlap, nor do the odd
    // ones, and each pair can be the addend of one of the last step's two chains.
    const ByteMatrix::Quarters quarters = ByteMatrix::Apply<kLower>(t);
    Limbs<N + 1> parts[2] = {{}, {t[N - 1]}};
    FK20_UNROLL
    for (int i = 0; i < 16; ++i) parts[i / 4 % 2][i - i / 4] = quarters.quarter[i / 4][i % 4];

    const Number p = Modulus();
    const uint32_t multiple = (parts[0][0] + parts[1][0]) * (0 - kModulusInverse);
    FK20_UNROLL
    for (int odd = 0; odd < 2; ++odd) {
      CarryChain chain;
      FK20_UNROLL
      for (int j = odd; j < N; j += 2) {
        chain.MultiplyAdd(parts[odd][j], parts[odd][j + 1], p[j], multiple);
      }
    }
    return (parts[0] + parts[1]).Slice<1, N>();
  }

  FK20_HD static Number Joined(const Half& lower, const Half& upper) {
    Number number;
    FK20_UNROLL
    for (int i = 0; i < N; ++i) number[i] = i < kHalf ? lower[i] : upper[i - kHalf];
    return number;
  }
};

using TensorFp = Field<BasePrime, Outlined<TensorMontgomery>>;

}  // namespace fk20
