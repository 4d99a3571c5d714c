// Unsigned integers of a fixed number of 32-bit limbs.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "kernels/base/host_device.h"
#include "kernels/field/carry.h"

namespace fk20 {

// Least significant limb first. Aligned so that the device moves it 16 bytes at a time.
template <int N>
struct alignas(16) Limbs {
  uint32_t limb[N];

  static constexpr Limbs FromHex(std::string_view hex) {
    Limbs result{};
    for (size_t i = 0; i < hex.size(); ++i) {
      const char c = hex[hex.size() - 1 - i];
      result.limb[i / 8] |= static_cast<uint32_t>(c <= '9' ? c - '0' : c - 'a' + 10) << (i % 8 * 4);
    }
    return result;
  }

  FK20_HD constexpr uint32_t& operator[](int i) { return limb[i]; }
  FK20_HD constexpr uint32_t operator[](int i) const { return limb[i]; }

  FK20_HD friend bool operator==(const Limbs& a, const Limbs& b) {
    uint32_t difference = 0;
    FK20_UNROLL
    for (int i = 0; i < N; ++i) difference |= a[i] ^ b[i];
    return difference == 0;
  }

  // Sums and differences wrap around.
  FK20_HD friend Limbs operator+(Limbs a, const Limbs& b) {
    CarryChain chain;
    FK20_UNROLL
    for (int i = 0; i < N; ++i) a[i] = chain.Add(a[i], b[i]);
    return a;
  }

  FK20_HD friend Limbs operator-(Limbs a, const Limbs& b) {
    a.SubtractBorrows(b);
    return a;
  }

  FK20_HD friend bool operator<(Limbs a, const Limbs& b) {
#ifndef __CUDA_ARCH__
    if (a[N - 1] != b[N - 1]) return a[N - 1] < b[N - 1];  // A branch costs the host less.
#endif
    return a.SubtractBorrows(b);
  }

  // These two take no branch.
  FK20_HD void AddIf(bool condition, const Limbs& other) {
    CarryChain chain;
    FK20_UNROLL
    for (int i = 0; i < N; ++i) limb[i] = chain.AddIf(condition, limb[i], other[i]);
  }
  FK20_HD void SubtractIf(bool condition, const Limbs& other) {
    CarryChain chain;
    FK20_UNROLL
    for (int i = 0; i < N; ++i) limb[i] = chain.SubtractIf(condition, limb[i], other[i]);
  }

  // Subtracts in place, and says whether that wrapped around.
  FK20_HD bool SubtractBorrows(const Limbs& other) {
    CarryChain chain;
    FK20_UNROLL
    for (int i = 0; i < N; ++i) limb[i] = chain.Subtract(limb[i], other[i]);
    return chain.Borrowed();
  }

  // Limbs kFirst to kFirst + kCount - 1, as a number. Those past the end are zero.
  template <int kFirst, int kCount>
  FK20_HD Limbs<kCount> Slice() const {
    Limbs<kCount> result;
    FK20_UNROLL
    for (int i = 0; i < kCount; ++i) result[i] = kFirst + i < N ? limb[kFirst + i] : 0;
    return result;
  }
};

template <int N>
FK20_HD constexpr Limbs<N> Doubled(Limbs<N> x) {
  FK20_UNROLL
  for (int i = N - 1; i >= 0; --i) x[i] = x[i] << 1 | (i > 0 ? x[i - 1] >> 31 : 0);
  return x;
}

template <int N>
FK20_HD constexpr Limbs<N> Halved(Limbs<N> x) {
  FK20_UNROLL
  for (int i = 0; i < N; ++i) x[i] = x[i] >> 1 | (i + 1 < N ? x[i + 1] << 31 : 0);
  return x;
}

// `condition ? a : b`, on a GPU without a branch or an address.
template <int N>
FK20_HD Limbs<N> Select(bool condition, const Limbs<N>& a, const Limbs<N>& b) {
#ifdef __CUDA_ARCH__
  Limbs<N> result;
  FK20_UNROLL
  for (int i = 0; i < N; ++i) result[i] = condition ? a[i] : b[i];
  return result;
#else
  return condition ? a : b;
#endif
}

template <int N, int M>
FK20_HD Limbs<N + M> FullProduct(const Limbs<N>& a, const Limbs<M>& b) {
  Limbs<N + M> product{};
#ifndef __CUDA_ARCH__
  if constexpr (N % 2 == 0 && M % 2 == 0) {  // The host multiplies two limbs at a time.
    uint64_t x[N / 2], y[M / 2], z[(N + M) / 2] = {};
    std::memcpy(x, a.limb, sizeof(x));
    std::memcpy(y, b.limb, sizeof(y));
    for (int i = 0; i < M / 2; ++i) {
      unsigned __int128 carry = 0;
      for (int j = 0; j < N / 2; ++j, carry >>= 64) {
        carry += static_cast<unsigned __int128>(x[j]) * y[i] + z[i + j];
        z[i + j] = static_cast<uint64_t>(carry);
      }
      z[i + N / 2] = static_cast<uint64_t>(carry);
    }
    std::memcpy(product.limb, z, sizeof(z));
    return product;
  }
#endif
  FK20_UNROLL
  for (int i = 0; i < M; ++i) {
    uint64_t carry = 0;
    FK20_UNROLL
    for (int j = 0; j < N; ++j) {
      carry += uint64_t{a[j]} * b[i] + product[i + j];
      product[i + j] = static_cast<uint32_t>(carry);
      carry >>= 32;
    }
    product[i + N] = static_cast<uint32_t>(carry);
  }
  return product;
}

// An integer as it lies on the wire: most significant byte first.
template <int N>
class BigEndian {
 public:
  BigEndian() = default;
  FK20_HD explicit BigEndian(const Limbs<N>& value) : words_(Reversed(value)) {}

  // `bytes` has exactly 4N of them.
  static BigEndian FromBytes(std::string_view bytes) {
    BigEndian result;
    std::memcpy(result.words_.limb, bytes.data(), sizeof(result.words_.limb));
    return result;
  }

  FK20_HD Limbs<N> value() const { return Reversed(words_); }
  std::string bytes() const { return {reinterpret_cast<const char*>(words_.limb), sizeof(words_)}; }

 private:
  FK20_HD static Limbs<N> Reversed(const Limbs<N> words) {
    Limbs<N> result;
#ifdef __CUDA_ARCH__
    FK20_UNROLL
    for (int i = 0; i < N; ++i) result[i] = __byte_perm(words[N - 1 - i], 0, 0x0123);
#else
    // It stores 16 bytes at a time, or a copy of the result would stall.
    using Quad [[gnu::vector_size(16)]] = uint64_t;
    static_assert(N % 4 == 0);
    FK20_UNROLL_ON_HOST
    for (int i = 0; i < N; i += 4) {
      uint64_t pairs[2];
      std::memcpy(pairs, &words.limb[N - 4 - i], sizeof(pairs));
      const Quad quad = {__builtin_bswap64(pairs[1]), __builtin_bswap64(pairs[0])};
      std::memcpy(&result.limb[i], &quad, sizeof(quad));
    }
#endif
    return result;
  }

  Limbs<N> words_;
};

}  // namespace fk20
