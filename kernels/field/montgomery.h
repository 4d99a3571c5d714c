// Modular arithmetic as the device does it. With m the modulus, N its limbs and R = 2^(32N), a
// residue x is held as xR mod m. Where R leaves room, as it does for Fp, that is "loose": any
// representative below 2m will do, which spares every product its last subtraction.
#pragma once

#include <cstdint>

#include "kernels/field/carry.h"
#include "kernels/field/limbs.h"
#include "kernels/host_device.h"

namespace fk20 {

template <int N>
constexpr Limbs<N> Doubled(Limbs<N> x) {
  for (int i = N - 1; i >= 0; --i) x[i] = x[i] << 1 | (i > 0 ? x[i - 1] >> 31 : 0);
  return x;
}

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
    const bool negative = a.SubtractBorrows(b);
    return a + Select(negative, Bound(), Number{});
  }

  FK20_HD static Number Halve(Number a) {
    a = a + Select((a[0] & 1) != 0, Modulus(), Number{});
    FK20_UNROLL
    for (int i = 0; i < N; ++i) a[i] = a[i] >> 1 | (i + 1 < N ? a[i + 1] << 31 : 0);
    return a;
  }

  // ab/R. If a < m, then b may be any number. 2N^2 + N word multiplications.
  FK20_HD static Number Multiply(const Number& a, const Number& b) {
    Accumulator sum;
    FK20_UNROLL
    for (int i = 0; i < N; ++i) {
      sum.AddRow(i, a, b[i]);
      sum.ClearLimb(i);
    }
    return Finish(sum);
  }

  // (ab + cd)/R with one reduction: the price of one and a half products.
  FK20_HD static Number SumOfProducts(const Number& a, const Number& b, const Number& c,
                                      const Number& d) {
    if constexpr (!kLoose) return Add(Multiply(a, b), Multiply(c, d));
    Accumulator sum;
    FK20_UNROLL
    for (int i = 0; i < N; ++i) {
      sum.AddRow(i, a, b[i]);
      sum.AddRow(i, c, d[i]);
      sum.ClearLimb(i);
    }
    return Finish(sum);
  }

  // a^2/R. Row i is a_i times (a_i + twice the limbs above it), so a cross product is taken once.
  FK20_HD static Number Square(const Number& a) {
    if constexpr (!kLoose) return Multiply(a, a);
    Number row = a + a;
    Accumulator sum;
    FK20_UNROLL
    for (int i = 0; i < N; ++i) {
      row[i] = a[i];
      if (i + 1 < N) row[i + 1] = a[i + 1] << 1;
      sum.AddRow(i, row, a[i], /*first=*/i);
      sum.ClearLimb(i);
    }
    return Finish(sum);
  }

 private:
  // With 8m < R, a loose (ab + cd)/R + m stays below 2m, and one step's rows and m sum to less than
  // R.
  static constexpr bool kLoose = Prime::kModulus.limb[N - 1] < 0xffffffff / 8;

  // Every representative is below this.
  FK20_HD static Number Bound() {
    constexpr Number kBound = kLoose ? Doubled(Prime::kModulus) : Prime::kModulus;
    return kBound;
  }

  // A running sum of 2N limbs, held as two numbers. A wide multiply-add writes an aligned pair of
  // registers, so products that start at even limbs go to one number and the rest to the other, and
  // each half of a row is a single carry chain. (The arrangement is that of Emmart and of sppark.)
  class Accumulator {
   public:
    // Adds a * word * 2^(32i), leaving out the limbs of `a` below `first`.
    FK20_HD void AddRow(int i, const Number& a, uint32_t word, int first = 0) {
      AddRow(i, a, word, first, CarryChain());
    }

    // Adds the multiple of m that makes limb i zero. The limbs below are zero already.
    FK20_HD void ClearLimb(int i) {
      uint32_t* aligned = part_[i % 2];
      CarryChain chain;
      aligned[i] = chain.Add(aligned[i], part_[1 - i % 2][i]);
      AddRow(i, Modulus(), aligned[i] * (0 - kModulusInverse), 0, chain);
    }

    FK20_HD Number UpperHalf() const {
      Number result;
      CarryChain chain;
      FK20_UNROLL
      for (int i = 0; i < N; ++i) result[i] = chain.Add(part_[0][N + i], part_[1][N + i]);
      return result;
    }

   private:
    // `odd` may bring a carry into limb i + 1. Nothing carries out of limb i + N.
    FK20_HD void AddRow(int i, const Number& a, uint32_t word, int first, CarryChain odd) {
      uint32_t* aligned = part_[i % 2] + i;
      uint32_t* shifted = part_[1 - i % 2] + i;
      FK20_UNROLL
      for (int j = 1; j < N; j += 2) {
        if (j >= first) odd.MultiplyAdd(shifted[j], shifted[j + 1], a[j], word);
      }
      CarryChain even;
      FK20_UNROLL
      for (int j = 0; j < N; j += 2) {
        if (j >= first) even.MultiplyAdd(aligned[j], aligned[j + 1], a[j], word);
      }
      shifted[N] = even.Add(shifted[N], 0);
    }

    uint32_t part_[2][2 * N] = {};
  };

  FK20_HD static Number Finish(const Accumulator& sum) {
    return kLoose ? sum.UpperHalf() : Below(Modulus(), sum.UpperHalf());
  }

  // For a < 2 bound.
  FK20_HD static Number Below(const Number& bound, const Number& a) {
    Number reduced = a;
    const bool negative = reduced.SubtractBorrows(bound);
    return Select(negative, a, reduced);
  }
};

}  // namespace fk20
