// AVX-512's 52-bit multiply-add on eight lanes, and a portable twin of it.
//
// No file is compiled with AVX-512 switched on, since the linker could pick that file's copy of any
// inline function for the whole program. Only what is inlined into `Ifma::Run` gets the
// instructions.
#pragma once

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

#include <cstdint>
#include <type_traits>

#include "kernels/field/words.h"

namespace fk20 {

inline constexpr int kIfmaBits = 52;
inline constexpr int64_t kIfmaMask = (int64_t{1} << kIfmaBits) - 1;

#ifdef __x86_64__
// These versions of clang count the registers' width as a feature, which zig leaves out.
#if defined(__clang__) && __clang_major__ >= 18 && __clang_major__ < 22
#define FK20_IFMA gnu::target("avx512ifma,evex512")
#else
#define FK20_IFMA gnu::target("avx512ifma")
#endif

struct Ifma {
  // The CPU has it, and the system saves its registers.
  static bool IsSupported() {
    constexpr uint32_t kFeatures = bit_AVX512F | bit_AVX512IFMA, kRegisters = 0xe6;
    uint32_t a = 0, b = 0, c = 0, d = 0;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & bit_OSXSAVE) == 0) return false;
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || (b & kFeatures) != kFeatures) return false;
    asm volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & kRegisters) == kRegisters;
  }

  // Returns body(), which is compiled here with all that it calls, other uses of Run aside.
  template <typename Body>
  [[FK20_IFMA, gnu::flatten, gnu::noinline]] static auto Run(const Body& body) {
    using Result = decltype(body());
    if constexpr (!std::is_void_v<Result>) {
      static_assert(sizeof(Result) > sizeof(Words), "the caller may not look for it in a register");
    }
    return body();
  }

  // Outside this target, GCC would fill the lanes one by one, even once that code is inlined here.
  [[FK20_IFMA]] static void Fill(Words& words, int64_t value) {
    words = Words(_mm512_set1_epi64(value));
  }

  [[FK20_IFMA]] static void Pick(Words& words, const Words& a, const Words& b, const Picks& picks) {
    words = Words(_mm512_permutex2var_epi64(__m512i(a), _mm512_loadu_si512(&picks), __m512i(b)));
  }

  // These multiply the low 52 bits of a and b, and add the low or the high 52 bits of the product.
  [[FK20_IFMA]] static void AddLow(Words& sum, const Words& a, const Words& b) {
    sum = Words(_mm512_madd52lo_epu64(__m512i(sum), __m512i(a), __m512i(b)));
  }
  [[FK20_IFMA]] static void AddHigh(Words& sum, const Words& a, const Words& b) {
    sum = Words(_mm512_madd52hi_epu64(__m512i(sum), __m512i(a), __m512i(b)));
  }
};
#endif  // __x86_64__

// Slower than blst. It is there so that every machine can test the code that IFMA runs.
struct PortableIfma {
  template <typename Body>
  [[gnu::noinline]] static auto Run(const Body& body) {
    return body();
  }

  static void Fill(Words& words, int64_t value) { words = Words{} + value; }

  // Like the instructions, these are not instrumented: it would make a proof take a minute.
  __attribute__((noinline, no_sanitize("address", "undefined"))) static void Pick(
      Words& words, const Words& a, const Words& b, const Picks& picks) {
    for (int i = 0; i < kLanes; ++i) words[i] = (picks[i] < kOfSecond ? a : b)[picks[i] % kLanes];
  }
  __attribute__((noinline, no_sanitize("address", "undefined"))) static void AddLow(
      Words& sum, const Words& a, const Words& b) {
    FK20_UNROLL_ON_HOST
    for (int i = 0; i < kLanes; ++i) {
      sum[i] += static_cast<int64_t>(static_cast<uint64_t>(a[i]) * b[i] & kIfmaMask);
    }
  }
  __attribute__((noinline, no_sanitize("address", "undefined"))) static void AddHigh(
      Words& sum, const Words& a, const Words& b) {
    constexpr int kSpare = 64 - kIfmaBits;
    FK20_UNROLL_ON_HOST
    for (int i = 0; i < kLanes; ++i) {
      const unsigned __int128 factor = static_cast<uint64_t>(a[i]) << kSpare;
      sum[i] += static_cast<int64_t>(factor * static_cast<uint64_t>(b[i] & kIfmaMask) >> 64);
    }
  }
};

}  // namespace fk20
