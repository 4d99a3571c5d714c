// The sum over j < 44 of byte_j(T) K_j, where K_j = 2^(8j - 352) mod p. For the 32 numbers T of a
// warp that is one product of matrices of bytes, 32 x 48 by 48 x 48, which the tensor cores do.
#pragma once

#include <cstdint>

#include "kernels/base/host_device.h"
#include "kernels/field/limbs.h"
#include "kernels/field/montgomery.h"
#include "kernels/field/primes.h"

namespace fk20 {

// Whether T's first 24 bytes also stand for themselves times 2^192, as in Karatsuba's method.
enum class LowerHalf : uint8_t { kOnce, kTwice };

namespace byte_matrix_internal {

inline constexpr int kRows = 44, kSize = 48;

struct Matrix {
  uint8_t byte[kSize][kSize];
};

// The matrix as mma wants its second operand: 18 words for each thread. Six tiles of eight
// columns have two words each for the first 32 rows, and then one each for the rest.
struct Fragments {
  Limbs<4> words[5][kWarpThreads];
};

constexpr Matrix MakeMatrix(LowerHalf lower) {
  constexpr auto kTwoToMinus352 = Limbs<12>::FromHex(
      "19de6e246b7aa21c07a82ca9b066f02de2e2e7f32a6577d4"
      "d47580cf60f41fbe02c5f81331608b913d118d0530c734fe");
  constexpr auto kPlusTwoToMinus160 = Limbs<12>::FromHex(
      "1445425171c4c3f845f3bcf68365528f657ff3a97b11b916"
      "9c191be41333d6e9969dff8b0d93f58d1635a0e638c7d003");
  Matrix matrix = {};
  Limbs<12> k = lower == LowerHalf::kOnce ? kTwoToMinus352 : kPlusTwoToMinus160;
  for (int j = 0; j < kRows; ++j, k = ShiftLeftModulo(k, 8, BasePrime::kModulus)) {
    if (j == kSize / 2) k = ShiftLeftModulo(kTwoToMinus352, 8 * j, BasePrime::kModulus);
    for (int i = 0; i < kSize; ++i) matrix.byte[j][i] = k[i / 4] >> (i % 4 * 8) & 0xff;
  }
  return matrix;
}

// The columns are dealt out so that a thread's results are twelve neighbours.
constexpr Fragments MakeFragments(LowerHalf lower) {
  const Matrix matrix = MakeMatrix(lower);
  Fragments fragments = {};
  for (int word = 0; word < 18; ++word) {
    for (uint32_t lane = 0; lane < kWarpThreads; ++lane) {
      const uint32_t tile = word < 12 ? word / 2 : word - 12;
      const uint32_t row = (word < 12 ? word % 2 : 2) * 16 + lane % 4 * 4;
      const uint32_t column = lane / 8 * 12 + tile * 2 + lane / 4 % 2;
      for (int i = 0; i < 4; ++i) {
        fragments.words[word / 4][lane][word % 4] |= uint32_t{matrix.byte[row + i][column]}
                                                     << 8 * i;
      }
    }
  }
  return fragments;
}

}  // namespace byte_matrix_internal

// All the threads of a warp must call together. On the host a thread works out its own row.
class ByteMatrix {
 public:
  // Quarter q is the sum of the columns from 12q to 12q + 11, and counts 2^(96q) times.
  struct Quarters {
    Limbs<4> quarter[4];
  };

#ifdef __CUDA_ARCH__
  template <LowerHalf kLower>
  __device__ __forceinline__ static Quarters Apply(const Limbs<12>& t) {
    static constexpr auto kFragments = byte_matrix_internal::MakeFragments(kLower);
    Exchange& exchange = WarpsExchange();
    const uint32_t lane = threadIdx.x % kWarpThreads;

    exchange.bytes[0][lane] = t.Slice<0, 4>();
    exchange.bytes[1][lane] = t.Slice<4, 4>();
    exchange.bytes[2][lane] = t.Slice<8, 4>();
    Limbs<4> k[5];
    FK20_UNROLL
    for (int i = 0; i < 5; ++i) k[i] = kFragments.words[i][lane];
    __syncwarp();
    const Limbs<4> heads[] = {LoadTiles(&exchange.bytes[lane / 16][lane % 16]),
                              LoadTiles(&exchange.bytes[lane / 16][lane % 16 + 16])};
    const Limbs<4> tails = LoadTiles(&exchange.bytes[2][lane]);

    // Lane 4g + q gets quarter q for the threads g, g + 8, g + 16 and g + 24.
    FK20_UNROLL
    for (int m = 0; m < 2; ++m) {
      uint32_t columns[2][12];
      FK20_UNROLL
      for (int n = 0; n < 6; ++n) {
        const auto word = [&](int i) { return k[i / 4][i % 4]; };
        asm volatile(
            "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32"
            " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%10, %11}, {0, 0, 0, 0};"
            "mma.sync.aligned.m16n8k16.row.col.s32.u8.u8.s32"
            " {%0, %1, %2, %3}, {%8, %9}, {%12}, {%0, %1, %2, %3};"
            : "=&r"(columns[0][2 * n]), "=&r"(columns[0][2 * n + 1]), "=&r"(columns[1][2 * n]),
              "=&r"(columns[1][2 * n + 1])
            : "r"(heads[m][0]), "r"(heads[m][1]), "r"(heads[m][2]), "r"(heads[m][3]),
              "r"(tails[2 * m]), "r"(tails[2 * m + 1]), "r"(word(2 * n)), "r"(word(2 * n + 1)),
              "r"(word(12 + n)));
      }
      exchange.quarters[lane % 4][16 * m + lane / 4] = Join(columns[0]);
      exchange.quarters[lane % 4][16 * m + lane / 4 + 8] = Join(columns[1]);
    }
    __syncwarp();
    return {{exchange.quarters[0][lane], exchange.quarters[1][lane], exchange.quarters[2][lane],
             exchange.quarters[3][lane]}};
  }
#else
  template <LowerHalf kLower>
  static Quarters Apply(const Limbs<12>& t) {
    static constexpr auto kMatrix = byte_matrix_internal::MakeMatrix(kLower);
    uint32_t columns[4][12] = {};
    for (int j = 0; j < byte_matrix_internal::kSize; ++j) {
      const uint8_t byte = t[j / 4] >> (j % 4 * 8) & 0xff;
      for (int q = 0; q < 4; ++q) {
        for (int i = 0; i < 12; ++i) columns[q][i] += byte * kMatrix.byte[j][12 * q + i];
      }
    }
    return {{Join(columns[0]), Join(columns[1]), Join(columns[2]), Join(columns[3])}};
  }
#endif

 private:
  // The sum of column i times 2^(8i). A column is below 2^22.
  FK20_HD static Limbs<4> Join(const uint32_t (&columns)[12]) {
    uint32_t pairs[6];
    FK20_UNROLL
    for (int i = 0; i < 6; ++i) pairs[i] = columns[2 * i] + columns[2 * i + 1] * 256;
    return Limbs<4>{pairs[0], pairs[2], pairs[4], pairs[5] >> 16} +
           Limbs<4>{pairs[1] << 16, ShiftLeft(pairs[3], pairs[1], 16),
                    ShiftLeft(pairs[5], pairs[3], 16)};
  }

  // The upper word of (high, low) << bits.
  FK20_HD static uint32_t ShiftLeft(uint32_t high, uint32_t low, int bits) {
#ifdef __CUDA_ARCH__
    return __funnelshift_l(low, high, bits);
#else
    return high << bits | low >> (32 - bits);
#endif
  }

#ifdef __CUDA_ARCH__
  // Operands and results change threads here. The two spare places avoid bank conflicts.
  struct Exchange {
    Limbs<4> bytes[3][kWarpThreads], quarters[4][kWarpThreads + 2];
  };
  __device__ __forceinline__ static Exchange& WarpsExchange() {
    __shared__ Exchange exchanges[kBlockThreads / kWarpThreads];
    return exchanges[threadIdx.x / kWarpThreads];
  }

  // Four tiles of eight rows, as mma wants its first operand. Each thread names one row.
  __device__ __forceinline__ static Limbs<4> LoadTiles(const Limbs<4>* row) {
    Limbs<4> words;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(static_cast<uint32_t>(__cvta_generic_to_shared(row)))
                 : "memory");
    return words;
  }
#endif
};

}  // namespace fk20
