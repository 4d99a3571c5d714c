// A pack of one: the members of PackedFp that AffineSums needs, on blst.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/base/blst_api.h"
#include "kernels/field/field.h"

namespace fk20 {

// Unlike with Fp, blst writes each result where it is to stay.
class LoneFp {
 public:
  static constexpr int kWidth = 1;

  LoneFp() = default;
  explicit LoneFp(const Fp& x) : value_(x) {}
  LoneFp(const LoneFp& x) { *this = x; }

  // Word by word, as blst stores it: a wider load of a fresh result would stall the CPU.
  LoneFp& operator=(const LoneFp& x) {  // NOLINT(bugprone-unhandled-self-assignment)
    using Word [[gnu::may_alias]] = uint64_t;
    FK20_UNROLL_ON_HOST
    for (size_t i = 0; i < sizeof(Fp) / sizeof(Word); ++i)
      reinterpret_cast<Word*>(this)[i] = reinterpret_cast<const volatile Word*>(&x)[i];
    return *this;
  }

  static auto Run(const auto& body) { return body(); }
  static LoneFp One() { return LoneFp(Fp::One()); }
  static LoneFp Load(auto source) { return LoneFp(source(0)); }
  void Store(auto target) const { target(0) = value_; }

  LoneFp operator+(const LoneFp& b) const { return Call(blst_fp_add, b.blst()); }
  LoneFp operator-(const LoneFp& b) const { return Call(blst_fp_sub, b.blst()); }
  LoneFp operator*(const LoneFp& b) const { return Call(blst_fp_mul, b.blst()); }
  void operator*=(const LoneFp& b) { blst_fp_mul(blst(), blst(), b.blst()); }
  LoneFp Square() const { return Call(blst_fp_sqr); }
  LoneFp NegatedWhere(auto holds) const { return Call(blst_fp_cneg, holds(0)); }
  const LoneFp& Carried() const { return *this; }

 private:
  blst_fp* blst() { return reinterpret_cast<blst_fp*>(&value_); }
  const blst_fp* blst() const { return reinterpret_cast<const blst_fp*>(&value_); }

  LoneFp Call(auto& function, auto... more) const {
    LoneFp result;
    function(result.blst(), blst(), more...);
    return result;
  }

  Fp value_;
};

}  // namespace fk20
