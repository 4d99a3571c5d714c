// The two prime fields of BLS12-381, as value types for the host and the device. Nothing here runs
// in constant time: all inputs are public.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "kernels/base/host_device.h"
#include "kernels/field/arithmetic.h"
#include "kernels/field/inverse.h"
#include "kernels/field/limbs.h"
#include "kernels/field/montgomery.h"
#include "kernels/field/primes.h"

namespace fk20 {

// Fixed windows of four bits.
template <typename F, int kExponentLimbs>
FK20_HD F PowerOf(const F& base, const Limbs<kExponentLimbs>& exponent) {
  F powers[16];
  powers[0] = F::One();
  FK20_NO_UNROLL
  for (int i = 1; i < 16; ++i) powers[i] = powers[i - 1] * base;
  F result = F::One();
  FK20_NO_UNROLL
  for (int i = 8 * kExponentLimbs - 1; i >= 0; --i) {
    FK20_NO_UNROLL
    for (int j = 0; j < 4; ++j) result = result.Square();
    result *= powers[exponent[i / 8] >> (i % 8 * 4) & 15];
  }
  return result;
}

// A residue in Montgomery form, which is also blst's. `Arithmetic` says how sums and products are
// done: see arithmetic.h. Default construction leaves it uninitialised, like an int.
template <typename Prime, typename Arithmetic = Native<Prime>>
class Field {
 public:
  using Number = Limbs<Prime::kLimbs>;
  using Bytes = BigEndian<Prime::kLimbs>;
  using Constant = Field;
  // The same, with its products written out in place. Only a short loop gains from that.
  using Inlined = Field<Prime, typename Arithmetic::Inlined>;

  Field() = default;
  template <typename Other>
  FK20_HD explicit Field(const Field<Prime, Other>& x) : Field(FromMontgomery(x.montgomery())) {}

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

  // The representation, which may be loose.
  FK20_HD static Field FromMontgomery(const Number& x) {
#ifdef __CUDA_ARCH__
    return Field(x);
#else
    return Field(x).Tight();
#endif
  }
  FK20_HD const Number& montgomery() const { return value_; }

  // A GPU leaves an Fp loose (see montgomery.h), and the host must tighten one before it uses it.
  FK20_HD Field Tight() const { return Field(Portable::Tighten(value_)); }

  FK20_HD bool IsZero() const { return Portable::IsZero(value_); }
  FK20_HD friend bool operator==(const Field& a, const Field& b) { return (a - b).IsZero(); }

  FK20_HD friend Field Select(bool condition, const Field& a, const Field& b) {
    return Field(Select(condition, a.value_, b.value_));
  }

  FK20_HD Field operator+(const Field& b) const {
    return {std::in_place, [&] { return Arithmetic::Add(value_, b.value_); }};
  }
  FK20_HD Field operator-(const Field& b) const {
    return {std::in_place, [&] { return Arithmetic::Subtract(value_, b.value_); }};
  }
  FK20_HD Field operator*(const Field& b) const {
    return {std::in_place, [&] { return Arithmetic::Multiply(value_, b.value_); }};
  }
  FK20_HD Field Square() const {
    return {std::in_place, [&] { return Arithmetic::Square(value_); }};
  }
  // ab + cd, which the device reduces once.
  FK20_HD static Field SumOfProducts(const Field& a, const Field& b, const Field& c,
                                     const Field& d) {
    return {std::in_place,
            [&] { return Arithmetic::SumOfProducts(a.value_, b.value_, c.value_, d.value_); }};
  }

  // A branch around a product must go by this, in case threads have to multiply together.
  FK20_HD static bool ForAnyThread(bool condition) { return Arithmetic::ForAnyThread(condition); }

  // The inverse of zero is zero.
  FK20_HD Field Inverse() const {
#ifdef __CUDA_ARCH__
    return Field(DivisionSteps<Prime>::Invert(Tight().value_));
#else
    return Field(Native<Prime>::Invert(Tight().value_));
#endif
  }

  FK20_HD Field Half() const {
    return {std::in_place, [&] { return Arithmetic::Halve(value_); }};
  }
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

  template <int kExponentLimbs>
  FK20_HD Field Power(const Limbs<kExponentLimbs>& exponent) const {
    return PowerOf(*this, exponent);
  }

 private:
  using Portable = Montgomery<Prime>;

  FK20_HD constexpr explicit Field(const Number& montgomery) : value_(montgomery) {}
  // Copying a fresh result would stall a CPU: blst stores 8 bytes at a time, and a copy loads 16.
  template <typename Compute>
  FK20_HD Field(std::in_place_t /*tag*/, Compute compute) : value_(compute()) {}

  Number value_;
};

using Fr = Field<ScalarPrime>;
using Fp = Field<BasePrime>;

}  // namespace fk20
