// The two prime fields of BLS12-381, as value types for the host and the device. Nothing here runs
// in constant time: all inputs are public.
#pragma once

#include <blst.h>

#include <cstdint>
#include <string_view>

#include "kernels/field/inverse.h"
#include "kernels/field/limbs.h"
#include "kernels/field/montgomery.h"
#include "kernels/host_device.h"

// An Fp product is 400 instructions, so kernels call one copy of it. A kernel whose loop is short
// enough to gain from inlining defines FK20_INLINE_PRODUCTS.
#ifdef FK20_INLINE_PRODUCTS
#define FK20_PRODUCT FK20_HD
#else
#define FK20_PRODUCT FK20_OUTLINE
#endif

namespace fk20 {

// A residue in Montgomery form. blst has the same representation, and does the arithmetic on the
// host. Default construction leaves it uninitialised, like an int.
template <typename Prime>
class Field {
 public:
  using Number = Limbs<Prime::kLimbs>;
  using Bytes = BigEndian<Prime::kLimbs>;

  Field() = default;

  FK20_HD static Field Zero() { return Field(Number{}); }
  FK20_HD static Field One() {
    constexpr Number kOne = Portable::kR;
    return Field(kOne);
  }
  FK20_HD static Number Modulus() { return Portable::Modulus(); }

  // For constants: the conversion is slow, and meant for compile time.
  static constexpr Field FromHex(std::string_view hex) {
    return Field(ShiftLeftModulo(Number::FromHex(hex), 32 * Prime::kLimbs, Prime::kModulus));
  }

  FK20_HD static bool IsCanonical(const Number& x) { return x < Modulus(); }

  // Any number, modulo the prime.
  FK20_HD static Field Reduce(const Number& x) {
    constexpr Number kRSquared = Portable::kRSquared;
#ifndef __CUDA_ARCH__
    if (!IsCanonical(x)) return Field(Portable::Multiply(kRSquared, x)).Tight();
#endif
    return Field(kRSquared) * Field(x);
  }
  FK20_HD static Field FromInteger(uint32_t x) { return Reduce(Number{x}); }

  FK20_HD Number ToCanonical() const { return (*this * Field(Number{1})).Tight().value_; }
  FK20_HD Bytes ToBytes() const { return Bytes(ToCanonical()); }

  // The representation, for moving an element between threads.
  FK20_HD Number& montgomery() { return value_; }
  FK20_HD const Number& montgomery() const { return value_; }

  // A GPU leaves an Fp loose (see montgomery.h), and the host must tighten one before it uses it.
  FK20_HD Field Tight() const { return Field(Portable::Tighten(value_)); }

  FK20_HD bool IsZero() const { return Portable::IsZero(value_); }
  FK20_HD friend bool operator==(const Field& a, const Field& b) { return (a - b).IsZero(); }

  FK20_HD friend Field Select(bool condition, const Field& a, const Field& b) {
    return Field(Select(condition, a.value_, b.value_));
  }

#ifdef __CUDA_ARCH__
  FK20_HD Field operator+(const Field& b) const { return Field(Portable::Add(value_, b.value_)); }
  FK20_HD Field operator-(const Field& b) const {
    return Field(Portable::Subtract(value_, b.value_));
  }
  FK20_HD Field operator*(const Field& b) const { return Field(Product(value_, b.value_)); }
  FK20_HD Field Square() const { return Field(Squared(value_)); }
  FK20_HD Field Inverse() const { return Field(DivisionSteps<Prime>::Invert(Tight().value_)); }
  FK20_HD static Field SumOfProducts(const Field& a, const Field& b, const Field& c,
                                     const Field& d) {
    return Field(Products(a.value_, b.value_, c.value_, d.value_));
  }
#else
  FK20_HD Field operator+(const Field& b) const { return Blst(Prime::kAdd, *this, b); }
  FK20_HD Field operator-(const Field& b) const { return Blst(Prime::kSubtract, *this, b); }
  FK20_HD Field operator*(const Field& b) const { return Blst(Prime::kMultiply, *this, b); }
  FK20_HD Field Square() const { return Blst(Prime::kSquare, *this); }
  // The inverse of zero is zero.
  FK20_HD Field Inverse() const { return Blst(Prime::kInvert, *this); }
  // ab + cd, which the device reduces once.
  FK20_HD static Field SumOfProducts(const Field& a, const Field& b, const Field& c,
                                     const Field& d) {
    return a * b + c * d;
  }
#endif

  FK20_HD Field Half() const { return Field(Portable::Halve(value_)); }
  FK20_HD Field operator-() const { return Zero() - *this; }
  FK20_HD Field& operator+=(const Field& b) { return *this = *this + b; }
  FK20_HD Field& operator-=(const Field& b) { return *this = *this - b; }
  FK20_HD Field& operator*=(const Field& b) { return *this = *this * b; }

  // A small multiple, by additions.
  template <uint32_t kFactor>
  FK20_HD Field Times() const {
    if constexpr (kFactor == 1) {
      return *this;
    } else if constexpr (kFactor % 2 == 1) {
      return Times<kFactor - 1>() + *this;
    } else {
      const Field half = Times<kFactor / 2>();
      return half + half;
    }
  }

  // Fixed windows of four bits.
  template <int kExponentLimbs>
  FK20_HD Field Power(const Limbs<kExponentLimbs>& exponent) const {
    Field powers[16];
    powers[0] = One();
    FK20_NO_UNROLL
    for (int i = 1; i < 16; ++i) powers[i] = powers[i - 1] * *this;
    Field result = One();
    FK20_NO_UNROLL
    for (int i = 8 * kExponentLimbs - 1; i >= 0; --i) {
      FK20_NO_UNROLL
      for (int j = 0; j < 4; ++j) result = result.Square();
      result *= powers[exponent[i / 8] >> (i % 8 * 4) & 15];
    }
    return result;
  }

 private:
  using Portable = Montgomery<Prime>;

  FK20_HD constexpr explicit Field(const Number& montgomery) : value_(montgomery) {}

#ifdef __CUDA_ARCH__
  // By value, so that the operands travel in registers.
  FK20_PRODUCT static Number Product(Number a, Number b) { return Portable::Multiply(a, b); }
  FK20_PRODUCT static Number Squared(Number a) { return Portable::Square(a); }
  FK20_PRODUCT static Number Products(Number a, Number b, Number c, Number d) {
    return Portable::SumOfProducts(a, b, c, d);
  }
#else
  template <typename Function, typename... Operands>
  static Field Blst(Function function, const Operands&... operands) {
    using Native = typename Prime::Native;
    Field result;
    function(reinterpret_cast<Native*>(&result), reinterpret_cast<const Native*>(&operands)...);
    return result;
  }
#endif

  Number value_;
};

// r, the order of the groups.
struct ScalarPrime {
  static constexpr int kLimbs = 8;
  static constexpr auto kModulus =
      Limbs<kLimbs>::FromHex("73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001");

  using Native = blst_fr;
  static constexpr auto kAdd = blst_fr_add, kSubtract = blst_fr_sub, kMultiply = blst_fr_mul;
  static constexpr auto kSquare = blst_fr_sqr, kInvert = blst_fr_inverse;
};

// p, the field of the coordinates.
struct BasePrime {
  static constexpr int kLimbs = 12;
  static constexpr auto kModulus = Limbs<kLimbs>::FromHex(
      "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf"
      "6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab");

  using Native = blst_fp;
  static constexpr auto kAdd = blst_fp_add, kSubtract = blst_fp_sub, kMultiply = blst_fp_mul;
  static constexpr auto kSquare = blst_fp_sqr, kInvert = blst_fp_inverse;
};

using Fr = Field<ScalarPrime>;
using Fp = Field<BasePrime>;

}  // namespace fk20
