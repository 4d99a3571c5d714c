// The ways to add and multiply residues, one of which a Field is given. Each has the operations of
// Montgomery<Prime>.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "kernels/base/host_device.h"
#include "kernels/field/limbs.h"
#include "kernels/field/montgomery.h"

namespace fk20 {

// An Fp product is 400 instructions, so kernels call one copy of it. The operands go by value, so
// that they travel in registers.
template <typename Base>
struct Outlined : Base {
  using Number = typename Base::Number;

  FK20_OUTLINE static Number Multiply(Number a, Number b) { return Base::Multiply(a, b); }
  FK20_OUTLINE static Number Square(Number a) { return Base::Square(a); }
  FK20_OUTLINE static Number SumOfProducts(Number a, Number b, Number c, Number d) {
    return Base::SumOfProducts(a, b, c, d);
  }
};

// What a thread does by default: Montgomery<Prime> on a GPU, and blst on the host.
#ifdef __CUDA_ARCH__
template <typename Prime>
struct Native
    : std::conditional_t<(Prime::kLimbs > 8), Outlined<Montgomery<Prime>>, Montgomery<Prime>> {};
#else
template <typename Prime>
struct Native {
  using Number = Limbs<Prime::kLimbs>;
  using Inlined = Native;

  static Number Add(const Number& a, const Number& b) { return Call(Prime::kAdd, a, b); }
  static Number Subtract(const Number& a, const Number& b) { return Call(Prime::kSubtract, a, b); }
  static Number Multiply(const Number& a, const Number& b) { return Call(Prime::kMultiply, a, b); }
  static Number Square(const Number& a) { return Call(Prime::kSquare, a); }
  static Number SumOfProducts(const Number& a, const Number& b, const Number& c, const Number& d) {
    return Add(Multiply(a, b), Multiply(c, d));
  }
  // blst does not export this for Fp.
  static Number Halve(const Number& a) {
    constexpr int kWords = Prime::kLimbs / 2;
    using Words = std::array<uint64_t, kWords>;
    constexpr auto kModulus = std::bit_cast<Words>(Prime::kModulus);
    auto words = std::bit_cast<Words>(a);
    const uint64_t odd = -(words[0] & 1);
    unsigned __int128 sum = 0;
    FK20_UNROLL
    for (int i = 0; i < kWords; ++i) {
      sum = (sum >> 64) + words[i] + (kModulus[i] & odd);
      words[i] = static_cast<uint64_t>(sum) >> 1;
      if (i > 0) words[i - 1] |= static_cast<uint64_t>(sum) << 63;
    }
    return std::bit_cast<Number>(words);
  }
  static Number Invert(const Number& a) { return Call(Prime::kInvert, a); }
  static bool ForAnyThread(bool condition) { return condition; }

 private:
  template <typename Function, typename... Operands>
  static Number Call(Function function, const Operands&... operands) {
    using Blst = typename Prime::Blst;
    Number result;
    function(reinterpret_cast<Blst*>(&result), reinterpret_cast<const Blst*>(&operands)...);
    return result;
  }
};
#endif

}  // namespace fk20
