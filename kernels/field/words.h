// Eight 64-bit lanes, as the compiler's own vector type, which works on any CPU.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "kernels/base/host_device.h"

// Vector code gets AVX-512 only by being inlined into Ifma::Run. GCC's `flatten` sees to that, but
// clang's goes one call deep. So all such code stands between the first two of these. They do not
// reach a lambda, whose caller takes the third.
#if defined(__clang__) && defined(__x86_64__)
#define FK20_BEGIN_FLAT \
  _Pragma("clang attribute push(__attribute__((always_inline)), apply_to = function)")
#define FK20_END_FLAT _Pragma("clang attribute pop")
#define FK20_FLAT_LAMBDA __attribute__((flatten))
#else
#define FK20_BEGIN_FLAT
#define FK20_END_FLAT
#define FK20_FLAT_LAMBDA
#endif

FK20_BEGIN_FLAT
namespace fk20 {

inline constexpr int kLanes = 8;

// Pass them by reference: by value, they travel differently with AVX-512 and without.
using Words [[gnu::vector_size(8 * kLanes), gnu::aligned(8 * kLanes)]] = int64_t;
using Unsigned [[gnu::vector_size(8 * kLanes), gnu::aligned(8 * kLanes)]] = uint64_t;

// Where each lane is to come from, among the sixteen of two vectors.
using Picks = std::array<int64_t, kLanes>;
inline constexpr int kOfSecond = kLanes;

// A condition for each lane.
class LaneMask {
 public:
  LaneMask(bool all) : words_(Words{} - int64_t{all}) {}  // NOLINT(google-explicit-constructor)

  template <typename Condition>
  static LaneMask Where(Condition holds) {
    const auto at = [&](int lane) { return -int64_t{holds(lane)}; };
    LaneMask mask = false;
    mask.words_ = Words{at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)};
    return mask;
  }

  bool operator[](int lane) const { return words_[lane] != 0; }
  const Words& words() const { return words_; }

 private:
  Words words_;
};

namespace words_internal {

using Half [[gnu::vector_size(4 * kLanes)]] = int64_t;

// The low halves are one square of four by four, and the high halves another.
inline void Transpose(const Words* from, Words* to) {
  Words pairs[4];
  FK20_UNROLL_ON_HOST
  for (int i = 0; i < 4; i += 2) {
    pairs[i] = __builtin_shufflevector(from[i], from[i + 1], 0, 8, 2, 10, 4, 12, 6, 14);
    pairs[i + 1] = __builtin_shufflevector(from[i], from[i + 1], 1, 9, 3, 11, 5, 13, 7, 15);
  }
  FK20_UNROLL_ON_HOST
  for (int i = 0; i < 2; ++i) {
    to[i] = __builtin_shufflevector(pairs[i], pairs[i + 2], 0, 1, 8, 9, 4, 5, 12, 13);
    to[i + 2] = __builtin_shufflevector(pairs[i], pairs[i + 2], 2, 3, 10, 11, 6, 7, 14, 15);
  }
}

}  // namespace words_internal

// Lane i of four columns gets four words of *rows[i], from word `first` on.
template <typename T>
void LoadColumns(const std::array<const T*, kLanes>& rows, int first, Words* columns) {
  Words both[4];
  FK20_UNROLL_ON_HOST
  for (int i = 0; i < 4; ++i) {
    words_internal::Half low, high;
    std::memcpy(&low, reinterpret_cast<const int64_t*>(rows[i]) + first, sizeof(low));
    std::memcpy(&high, reinterpret_cast<const int64_t*>(rows[i + 4]) + first, sizeof(high));
    both[i] = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
  }
  words_internal::Transpose(both, columns);
}

template <typename T>
void StoreColumns(const Words* columns, const std::array<T*, kLanes>& rows, int first) {
  Words both[4];
  words_internal::Transpose(columns, both);
  FK20_UNROLL_ON_HOST
  for (int i = 0; i < 4; ++i) {
    const words_internal::Half low = __builtin_shufflevector(both[i], both[i], 0, 1, 2, 3);
    const words_internal::Half high = __builtin_shufflevector(both[i], both[i], 4, 5, 6, 7);
    std::memcpy(reinterpret_cast<int64_t*>(rows[i]) + first, &low, sizeof(low));
    std::memcpy(reinterpret_cast<int64_t*>(rows[i + 4]) + first, &high, sizeof(high));
  }
}

}  // namespace fk20
FK20_END_FLAT
