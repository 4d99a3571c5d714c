// Products in Fp whose reduction is done by a GPU's int8 tensor cores.
//
// A double-length T, divided by 2^352, is congruent to (T >> 352) plus the sum of byte_matrix.h.
// One ordinary step of Montgomery's then finishes the division by R = 2^384. With Karatsuba's
// method for T, a product takes 120 word multiplications in place of 300.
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

  FK20_HD static Number Multiply(const Number& a, const Number& b) {
    return Reduce(Karatsuba(a, b));
  }
  FK20_HD static Number Square(const Number& a) {
    return Reduce(RowSum<N>::OfSquare(a, [](RowSum<N>&, int) {}).Total());
  }
  FK20_HD static Number SumOfProducts(const Number& a, const Number& b, const Number& c,
                                      const Number& d) {
    return Reduce(Karatsuba(a, b) + Karatsuba(c, d));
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
  using Wide = Limbs<2 * N>;

  FK20_HD static Number Schoolbook(const Half& a, const Half& b) {
    RowSum<kHalf> sum(a, b[0]);
    FK20_UNROLL
    for (int i = 1; i < kHalf; ++i) sum.AddRow(i, a, b[i]);
    return sum.Total();
  }

  // With a + b < R the middle term fits N limbs, so it may wrap around on the way.
  FK20_HD static Wide Karatsuba(const Number& a, const Number& b) {
    Half a_sum = a.Slice<0, kHalf>(), b_sum = b.Slice<0, kHalf>();
    const Half a_high = a.Slice<kHalf, kHalf>(), b_high = b.Slice<kHalf, kHalf>();
    const Number low = Schoolbook(a_sum, b_sum), high = Schoolbook(a_high, b_high);
    const bool a_carry = a_sum.AddCarries(a_high), b_carry = b_sum.AddCarries(b_high);
    Number middle = Schoolbook(a_sum, b_sum);
    middle.AddIf(a_carry, b_sum);
    middle.AddIf(b_carry, a_sum);
    middle = middle - low - high;

    Wide product;
    CarryChain chain;
    FK20_UNROLL
    for (int i = 0; i < 2 * N; ++i) {
      product[i] = i < N ? low[i] : high[i - N];
      if (i >= kHalf) product[i] = chain.Add(product[i], i < kHalf + N ? middle[i - kHalf] : 0);
    }
    return product;
  }

  // T/R modulo p. The matrix's sum is below 2^14 p, so this is below T/R + (1 + 2^-18) p.
  FK20_HD static Number Reduce(const Wide& t) {
    // The quarters start at limbs 0, 3, 6 and 9. So the even ones do not overlap, nor do the odd
    // ones, and each pair can be the addend of one of the last step's two chains.
    const ByteMatrix::Quarters quarters = ByteMatrix::Apply(t);
    Limbs<N + 1> parts[2] = {};
    FK20_UNROLL
    for (int i = 0; i < 16; ++i) parts[i / 4 % 2][i - i / 4] = quarters.quarter[i / 4][i % 4];

    const Number p = Modulus();
    const uint32_t multiple = (parts[0][0] + t[N - 1]) * (0 - kModulusInverse);
    FK20_UNROLL
    for (int odd = 0; odd < 2; ++odd) {
      CarryChain chain;
      FK20_UNROLL
      for (int j = odd; j < N; j += 2) {
        chain.MultiplyAdd(parts[odd][j], parts[odd][j + 1], p[j], multiple);
      }
    }
    return (parts[0] + t.Slice<N - 1, N + 1>()).Slice<1, N>() + parts[1].Slice<1, N>();
  }
};

using TensorFp = Field<BasePrime, Outlined<TensorMontgomery>>;

}  // namespace fk20
