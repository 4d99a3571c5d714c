// Long multiplication, in the shape that suits a GPU's multiplier.
#pragma once

#include <cstdint>

#include "kernels/base/host_device.h"
#include "kernels/field/carry.h"
#include "kernels/field/limbs.h"

namespace fk20 {

// A running sum of 2N limbs, held as two numbers. A wide multiply-add writes an aligned pair of
// registers, so products that start at even limbs go to one number and the rest to the other, and
// each half of a row is a single carry chain. (The arrangement is that of Emmart and of sppark.)
//
// Rows come in order, and after row i the sum must be below 2^(32(i + N + 1)).
template <int N>
class RowSum {
 public:
  // Starts with a * word as row 0.
  FK20_HD RowSum(const Limbs<N>& a, uint32_t word) {
    FK20_UNROLL
    for (int j = 0; j < N; ++j) {
      CarryChain().MultiplyAdd(part_[j % 2][j], part_[j % 2][j + 1], a[j], word);
    }
  }

  // The same, with an addend of N limbs or of N + 1.
  template <int M>
  FK20_HD RowSum(const Limbs<N>& a, uint32_t word, const Limbs<M>& addend) {
    FK20_UNROLL
    for (int j = 0; j < M; ++j) part_[0][j] = addend[j];
    AddRow(0, a, word);
  }

  // Adds a * word * 2^(32i), leaving out the limbs of `a` below `first`.
  FK20_HD void AddRow(int i, const Limbs<N>& a, uint32_t word, int first = 0) {
    AddRow(i, a, word, first, CarryChain());
  }

  // Montgomery's step: adds the multiple of m that makes limb i zero. The limbs below are zero
  // already, and `factor` is -1/m modulo 2^32.
  FK20_HD void ClearLimb(int i, const Limbs<N>& m, uint32_t factor) {
    uint32_t* aligned = part_[i % 2];
    CarryChain chain;
    aligned[i] = chain.Add(aligned[i], part_[1 - i % 2][i]);
    AddRow(i, m, aligned[i] * factor, 0, chain);
  }

  // The limbs from kFirst on. Nothing may carry into them.
  template <int kFirst = 0>
  FK20_HD Limbs<2 * N - kFirst> Total() const {
    Limbs<2 * N - kFirst> total;
    CarryChain chain;
    FK20_UNROLL
    for (int i = kFirst; i < 2 * N; ++i) {
      total[i - kFirst] = i == 0 ? part_[0][0] : chain.Add(part_[0][i], part_[1][i]);
    }
    return total;
  }

  // The rows of a^2, for a < 2^(32N - 1), with after_row(sum, i) called after each. Row i is a_i
  // times (a_i + twice the limbs above it), so a cross product is taken once.
  template <typename AfterRow>
  FK20_HD static RowSum OfSquare(const Limbs<N>& a, AfterRow after_row) {
    Limbs<N> row = Doubled(a);
    const auto start_row = [&](int i) {
      row[i] = a[i];
      if (i + 1 < N) row[i + 1] = a[i + 1] << 1;
    };
    start_row(0);
    RowSum sum(row, a[0]);
    after_row(sum, 0);
    FK20_UNROLL
    for (int i = 1; i < N; ++i) {
      start_row(i);
      sum.AddRow(i, row, a[i], /*first=*/i);
      after_row(sum, i);
    }
    return sum;
  }

 private:
  // `odd` may bring a carry into limb i + 1.
  FK20_HD void AddRow(int i, const Limbs<N>& a, uint32_t word, int first, CarryChain odd) {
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
    if (first < N - 1) shifted[N] = even.Add(shifted[N], 0);
  }

  uint32_t part_[2][2 * N] = {};
};

}  // namespace fk20
