// Modular arithmetic as the device does it. With m the modulus, N its limbs and R = 2^(32N), a
// residue x is held as xR mod m. Where R leaves room, as it does for Fp, that is "loose": any
// representative below 2m will do, which spares every product its last subtraction.
#pragma once

#include <cstdint>

#include "kernels/base/host_device.h"
#include "kernels/field/limbs.h"
#include "kernels/field/row_sum.h"

namespace fk20 {

// x * 2^bits mod m, for x < m < R/2. For deriving constants at compile time.
template <int N>
constexpr Limbs<N> ShiftLeftModulo(Limbs<N> x, int bits, const Limbs<N>& m) {
  for (; bits > 0; --bits) {
    x = Doubled(x);
    Limbs<N> reduced{};
    uint64_t borrow = 0;
    for (int i = 0; i < N; ++i) {
      const uint64_t difference = uint64_t{x[i]} - m[i] - borrow;
      reduced[i] = static_cast<uint32_t>(difference);
      borrow = difference >> 63;
    }
    if (borrow == 0) x = reduced;
  }
  return x;
}

// 1/x mod 2^32 for odd x, by Newton's iteration.
constexpr uint32_t InverseModuloWord(uint32_t x) {
  uint32_t inverse = 1;
  for (int i = 0; i < 5; ++i) inverse *= 2 - x * inverse;
  return inverse;
}

// `Prime` gives kLimbs and kModulus.
template <typename Prime>
class Montgomery {
 public:
  static constexpr int N = Prime::kLimbs;
  using Number = Limbs<N>;
  using Inlined = Montgomery;

  static constexpr Number kR = ShiftLeftModulo(Number{1}, 32 * N, Prime::kModulus);
  static constexpr Number kRSquared = ShiftLeftModulo(kR, 32 * N, Prime::kModulus);
  static constexpr uint32_t kModulusInverse = InverseModuloWord(Prime::kModulus.limb[0]);

  // Device code cannot refer to a host constant, only copy it at compile time.
  FK20_HD static Number Modulus() {
    constexpr Number kModulus = Prime::kModulus;
    return kModulus;
  }

  // The representative below m.
  FK20_HD static Number Tighten(const Number& a) { return kLoose ? Below(Modulus(), a) : a; }

  FK20_HD static bool IsZero(const Number& a) {
    // The lowest limb nearly always decides.
    return (a[0] == 0 || a[0] == Modulus()[0]) && (a == Number{} || a == Modulus());
  }

  FK20_HD static Number Add(const Number& a, const Number& b) { return Below(Bound(), a + b); }

  FK20_HD static Number Subtract(Number a, const Number& b) {
    a.AddIf(a.SubtractBorrows(b), Bound());
    return a;
  }

  FK20_HD static Number Halve(Number a) {
    a.AddIf((a[0] & 1) != 0, Modulus());
    return Halved(a);
  }

  // ab/R. If a < m, then b may be any number. 2N^2 + N word multiplications.
  FK20_HD static Number Multiply(const Number& a, const Number& b) {
    RowSum<N> sum(a, b[0]);
    FK20_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i > 0) sum.AddRow(i, a, b[i]);
      ClearLimb(sum, i);
    }
    return Finish(sum);
  }

  // (ab + cd)/R with one reduction: the price of one and a half products.
  FK20_HD static Number SumOfProducts(const Number& a, const Number& b, const Number& c,
                                      const Number& d) {
    if constexpr (!kLoose) return Add(Multiply(a, b), Multiply(c, d));
    RowSum<N> sum(a, b[0]);
    FK20_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i > 0) sum.AddRow(i, a, b[i]);
      sum.AddRow(i, c, d[i]);
      ClearLimb(sum, i);
    }
    return Finish(sum);
  }

  FK20_HD static Number Square(const Number& a) {
    if constexpr (!kLoose) return Multiply(a, a);
    return Finish(RowSum<N>::OfSquare(a, [](RowSum<N>& sum, int i) { ClearLimb(sum, i); }));
  }

  // Whether `condition` holds for any of the threads that must multiply together. Here each is
  // free.
  FK20_HD static bool ForAnyThread(bool condition) { return condition; }

 private:
  // With 8m < R, a loose (ab + cd)/R + m stays below 2m, and one step's rows and m sum to less than
  // R.
  static constexpr bool kLoose = Prime::kModulus.limb[N - 1] < 0xffffffff / 8;

  // Every representative is below this.
  FK20_HD static Number Bound() {
    constexpr Number kBound = kLoose ? Doubled(Prime::kModulus) : Prime::kModulus;
    return kBound;
  }

  FK20_HD static void ClearLimb(RowSum<N>& sum, int i) {
    sum.ClearLimb(i, Modulus(), 0 - kModulusInverse);
  }

  FK20_HD static Number Finish(const RowSum<N>& sum) {
    const Number upper = sum.template Total<N>();
    return kLoose ? upper : Below(Modulus(), upper);
  }

  // For a < 2 bound.
  FK20_HD static Number Below(const Number& bound, const Number& a) {
    Number reduced = a;
    const bool negative = reduced.SubtractBorrows(bound);
    return Select(negative, a, reduced);
  }
};

}  // namespace fk20
