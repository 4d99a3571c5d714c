// Arithmetic in Fp for the least latency: an element is spread over 16 threads, a limb to each.
//
// Limbs are signed, with 26 bits and room to spare, so a sum is one instruction and no carry ever
// ripples. A product is reduced by replacing each of its upper limbs with a multiple of
// 2^(26j) mod p, all at once. That leaves a number of 411 bits, which is as far as any is reduced.
//
// Nothing checks the room that is left. Say that a product has weight and size 1, and that sums add
// both up. A weight must stay below 32. Two factors' weights must multiply to less than 128, and
// their sizes to less than 512.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/base/host_device.h"
#include "kernels/field/limbs.h"
#include "kernels/field/montgomery.h"
#include "kernels/field/primes.h"
#include "kernels/field/stripe.h"

namespace fk20 {
namespace striped_internal {

inline constexpr int kBits = 26, kLimbs = Stripe::kPlaces, kTop = kLimbs - 1;
inline constexpr int32_t kMask = (1 << kBits) - 1;

FK20_HD constexpr int32_t LimbOf(const Limbs<12>& x, int i) {
  const int word = i * kBits / 32;
  const uint64_t low = word < 12 ? x[word] : 0, high = word < 11 ? x[word + 1] : 0;
  return static_cast<int32_t>((high << 32 | low) >> (i * kBits % 32) & kMask);
}

// Written out for the device, whose compiler would widen the operands first.
FK20_HD int64_t MultiplyAdd(int32_t a, int32_t b, int64_t sum) {
#ifdef __CUDA_ARCH__
  asm("{ .reg .s32 low, high; mov.b64 {low, high}, %0;"
      "mad.lo.cc.s32 low, %1, %2, low; madc.hi.s32 high, %1, %2, high; mov.b64 %0, {low, high}; }"
      : "+l"(sum)
      : "r"(a), "r"(b));
  return sum;
#else
  return sum + int64_t{a} * b;
#endif
}

struct Constants {
  int32_t modulus[kLimbs];
  int32_t powers[kLimbs + 1][kLimbs];  // 2^(26j) mod p, for j from 15 to 31.
};

constexpr Constants MakeConstants() {
  Constants constants = {};
  Limbs<12> power = ShiftLeftModulo(Limbs<12>{1}, kTop * kBits, BasePrime::kModulus);
  for (auto& row : constants.powers) {
    for (int i = 0; i < kLimbs; ++i) row[i] = LimbOf(power, i);
    power = ShiftLeftModulo(power, kBits, BasePrime::kModulus);
  }
  for (int i = 0; i < kLimbs; ++i) constants.modulus[i] = LimbOf(BasePrime::kModulus, i);
  return constants;
}

FK20_HD const Constants& GetConstants() {
  static constexpr Constants kConstants = MakeConstants();
  return kConstants;
}

// Sums of 64 bits, one at each place, cut into signed digits. Those of a small sum, even a negative
// one, are zero from some digit on.
class Columns {
 public:
  FK20_HD void Set(int i, int64_t sum) {
    constexpr int32_t kHalf = 1 << (kBits - 1);
    sum += kHalf + (int64_t{kHalf} << kBits);
    low_.own(i) = static_cast<int32_t>(sum & kMask) - kHalf;
    middle_.own(i) = static_cast<int32_t>(sum >> kBits & kMask) - kHalf;
    high_.own(i) = static_cast<int32_t>(sum >> 2 * kBits);
  }

  // Limbs i and i + 16 of the whole.
  struct Pair {
    int32_t limb, overflow;
  };
  FK20_HD Pair Carry(int i) const {
    const int32_t middle = middle_[i - 1], high = high_[i - 2];
    const int32_t overflow = (i < 1 ? middle : 0) + (i < 2 ? high : 0);
    return {low_.own(i) + middle + high - overflow, overflow};
  }
  // For a whole that is known to fit 16 limbs.
  FK20_HD int32_t Limb(int i) const { return low_.own(i) + middle_[i - 1] + high_[i - 2]; }

 private:
  Stripe low_, middle_, high_;
};

}  // namespace striped_internal

// A plain residue, not in Montgomery form. All the threads of a warp must call together. Its two
// halves hold the same elements, and share the work of MultiplyEach.
class StripedFp {
 public:
  using Number = Limbs<12>;
  using Constant = Number;

  StripedFp() = default;
  // Any number. It has weight 1.
  FK20_HD explicit StripedFp(const Number& x) {
    Stripe::ForEachPlace([&](int i) { limbs_.own(i) = striped_internal::LimbOf(x, i); });
  }

  FK20_HD static StripedFp Zero() {
    return Each([](int) { return 0; });
  }
  FK20_HD static StripedFp One() {
    return Each([](int i) { return i == 0 ? 1 : 0; });
  }

  // The representative nearest to p, give or take a little. For a size below 32.
  FK20_HD Number ToNumber() const {
    using striped_internal::kBits, striped_internal::kTop;
    constexpr double kTopOfModulus = 0x1.a0111ea397fe7p+16;  // p/2^364
    striped_internal::Columns columns;
    Stripe::ForEachPlace([&](int i) {
      const int64_t top = limbs_[kTop] * (int64_t{1} << kBits) + limbs_[kTop - 1];
      const int64_t excess = llrint(static_cast<double>(top) * (1 / kTopOfModulus)) - 1;
      columns.Set(i, limbs_.own(i) - excess * striped_internal::GetConstants().modulus[i]);
    });
    const StripedFp near = Each([&](int i) { return columns.Carry(i).limb; });

    Number number;
    int64_t pending = 0;
    FK20_UNROLL
    for (int i = 0; i < kTop; ++i) {
      pending += near.limbs_[i] * (int64_t{1} << (i * kBits % 32));
      if ((i + 1) * kBits / 32 == i * kBits / 32) continue;
      number[i * kBits / 32] = static_cast<uint32_t>(pending);
      pending >>= 32;
    }
    return number;
  }

  FK20_HD StripedFp operator+(const StripedFp& b) const {
    return Each([&](int i) { return limbs_.own(i) + b.limbs_.own(i); });
  }
  FK20_HD StripedFp operator-(const StripedFp& b) const {
    return Each([&](int i) { return limbs_.own(i) - b.limbs_.own(i); });
  }
  FK20_HD StripedFp operator-() const { return Zero() - *this; }
  FK20_HD friend StripedFp Select(bool condition, const StripedFp& a, const StripedFp& b) {
    return Each([&](int i) { return condition ? a.limbs_.own(i) : b.limbs_.own(i); });
  }

  // Multiplies the size. A factor above 4 also passes the carries on, and leaves weight 1.
  template <int kFactor>
  FK20_HD StripedFp Times() const {
    using striped_internal::kBits, striped_internal::kTop;
    if constexpr (kFactor <= 4) return Each([&](int i) { return kFactor * limbs_.own(i); });
    const auto wide = [&](int i) { return int64_t{kFactor} * limbs_.own(i); };
    const StripedFp carries = Each([&](int i) { return i < kTop ? wide(i) >> kBits : 0; });
    return Each([&](int i) {
      return wide(i) - carries.limbs_.own(i) * (int64_t{1} << kBits) + carries.limbs_[i - 1];
    });
  }

  FK20_HD StripedFp operator*(const StripedFp& b) const {
    StripedFp product[] = {*this};
    MultiplyInTurn(product, {b});
    return product[0];
  }

  // a[n] *= b[n]. Each half of the warp takes half of the products.
  template <int N>
  FK20_HD static void MultiplyEach(StripedFp (&a)[N], const StripedFp (&b)[N]) {
    static_assert(N % 2 == 0);
#ifdef __CUDA_ARCH__
    const bool second = (threadIdx.x & Stripe::kPlaces) != 0;
    StripedFp left[N / 2], right[N / 2];
    FK20_UNROLL
    for (int n = 0; n < N / 2; ++n) {
      left[n] = Select(second, a[2 * n + 1], a[2 * n]);
      right[n] = Select(second, b[2 * n + 1], b[2 * n]);
    }
    MultiplyInTurn(left, right);
    FK20_UNROLL
    for (int n = 0; n < N / 2; ++n) {
      const StripedFp other =
          Each([&](int i) { return __shfl_xor_sync(~0U, left[n].limbs_.own(i), Stripe::kPlaces); });
      a[2 * n] = Select(second, other, left[n]);
      a[2 * n + 1] = Select(second, left[n], other);
    }
#else
    MultiplyInTurn(a, b);
#endif
  }

  // From the lowest bit up, so that one half of the warp squares while the other multiplies.
  FK20_HD StripedFp Power(const Number& exponent) const {
    StripedFp result = One(), square = *this;
    FK20_NO_UNROLL
    for (const uint32_t word : exponent.limb) {
      FK20_NO_UNROLL
      for (int bit = 0; bit < 32; ++bit) {
        StripedFp next[] = {result, square};
        MultiplyEach(next, {square, square});
        result = Select((word >> bit & 1) != 0, next[0], result);
        square = next[1];
      }
    }
    return result;
  }

  FK20_HD static bool ForAnyThread(bool condition) { return condition; }

 private:
  template <typename Limb>
  FK20_HD static StripedFp Each(Limb limb) {
    StripedFp result;
    Stripe::ForEachPlace([&](int i) { result.limbs_.own(i) = static_cast<int32_t>(limb(i)); });
    return result;
  }

  // a[n] *= b[n]. The products take turns at each phase, which hides the shuffles' latency.
  template <int N>
  FK20_HD static void MultiplyInTurn(StripedFp (&a)[N], const StripedFp (&b)[N]) {
    using striped_internal::Columns, striped_internal::MultiplyAdd;
    using striped_internal::kTop;
    const auto phase = [](auto body) {
      FK20_UNROLL
      for (int n = 0; n < N; ++n) Stripe::ForEachPlace([&](int i) { body(n, i); });
    };

    // Place i sums a_j b_(i - j) over all j, modulo 16. The terms with j > i make column i + 16 of
    // the product, and the others column i. Starting at the place's own quarter leaves only four
    // points in the sum at which the former can begin, and four at which they can end.
    const Board<N> left([&](int n, int i) { return a[n].limbs_.own(i); });
    Columns low[N], high[N];
    phase([&](int n, int i) {
      int64_t sum = 0, begin = 0, end = 0;
      FK20_UNROLL
      for (int q = 0; q < 4; ++q) {
        const auto quarter = left.quarter(n, i / 4 + q);
        FK20_UNROLL
        for (int j = 0; j < 4; ++j) {
          sum = MultiplyAdd(quarter.at[j], b[n].limbs_[i % 4 - 4 * q - j], sum);
          if (q == 0) begin = j <= i % 4 ? sum : begin;
        }
        end = i / 4 + q < 4 ? sum : end;
      }
      low[n].Set(i, sum - (end - begin));
      high[n].Set(i, end - begin);
    });

    Stripe lower[N], upper[N];
    phase([&](int n, int i) {
      const Columns::Pair pair = low[n].Carry(i);
      lower[n].own(i) = pair.limb;
      upper[n].own(i) = pair.overflow + high[n].Limb(i);
    });

    const Board<N> overflow([&](int n, int i) { return upper[n].own(i); });
    Columns reduced[N];
    phase([&](int n, int i) {
      const auto& powers = striped_internal::GetConstants().powers;
      int64_t sum = MultiplyAdd(lower[n][kTop], powers[0][i], i < kTop ? lower[n].own(i) : 0);
      FK20_UNROLL
      for (int q = 0; q < 4; ++q) {
        const auto quarter = overflow.quarter(n, q);
        FK20_UNROLL
        for (int j = 0; j < 4; ++j) sum = MultiplyAdd(quarter.at[j], powers[4 * q + j + 1][i], sum);
      }
      reduced[n].Set(i, sum);
    });
    phase([&](int n, int i) { a[n].limbs_.own(i) = reduced[n].Limb(i); });
  }

  Stripe limbs_;
};

}  // namespace fk20
