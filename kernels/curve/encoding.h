// The 48-byte form of a point: x, big-endian, under three flag bits.
#pragma once

#include <cstdint>
#include <string_view>

#include "kernels/base/host_device.h"
#include "kernels/curve/g1.h"
#include "kernels/field/field.h"
#include "kernels/field/limbs.h"

namespace fk20 {

using CompressedPoint = Fp::Bytes;

enum class PointFault : uint8_t { kNone, kFlags, kRange, kOffCurve, kOutsideSubgroup };

// The end of a sentence that starts with the point's name.
constexpr std::string_view Describe(PointFault fault) {
  switch (fault) {
    case PointFault::kFlags:
      return "is not a compressed point: its flag bits are wrong";
    case PointFault::kRange:
      return "has an x that is not below the field's modulus";
    case PointFault::kOffCurve:
      return "is not on the curve";
    case PointFault::kOutsideSubgroup:
      return "is not in the subgroup";
    default:
      return "is valid";
  }
}

namespace encoding_internal {

inline constexpr int kTop = BasePrime::kLimbs - 1;
inline constexpr uint32_t kCompressed = 1U << 31, kInfinity = 1U << 30, kLargerY = 1U << 29;

FK20_HD bool IsLarger(const Fp& y) {
  const Fp::Number value = y.ToCanonical();
  return Fp::Modulus() < value + value;
}

}  // namespace encoding_internal

FK20_HD CompressedPoint Compress(const Affine& p) {
  namespace bits = encoding_internal;
  Fp::Number x = p.x.ToCanonical();
  x[bits::kTop] |= bits::kCompressed | (p.IsInfinity() ? bits::kInfinity : 0) |
                   (bits::IsLarger(p.y) ? bits::kLargerY : 0);
  return CompressedPoint(x);
}

// (p + 1)/4: a square to this power is its root.
FK20_HD Fp::Number SquareRootExponent() {
  constexpr auto kExponent = Fp::Number::FromHex(
      "680447a8e5ff9a692c6e9ed90d2eb35d91dd2e13ce144af"
      "d9cc34a83dac3d8907aaffffac54ffffee7fbfffffffeaab");
  return kExponent;
}

// Finds the point on the curve, or leaves infinity. It may still be outside the subgroup.
// root(x) is x to the SquareRootExponent.
template <typename Root>
FK20_HD PointFault Decompress(const CompressedPoint& bytes, Affine& p, Root root) {
  namespace bits = encoding_internal;
  p = Affine::Infinity();
  Fp::Number number = bytes.value();
  const uint32_t flags = number[bits::kTop] & ~(bits::kLargerY - 1);
  number[bits::kTop] -= flags;
  if (flags == (bits::kCompressed | bits::kInfinity) && number == Fp::Number{}) {
    return PointFault::kNone;
  }
  if ((flags & ~bits::kLargerY) != bits::kCompressed) return PointFault::kFlags;
  if (!Fp::IsCanonical(number)) return PointFault::kRange;
  const Fp x = Fp::Reduce(number);
  const Fp square = x.Square() * x + Fp::One().Times<4>();
  const Fp y = root(square);
  if (y.Square() != square) return PointFault::kOffCurve;
  p = {x, Select(bits::IsLarger(y) == ((flags & bits::kLargerY) != 0), y, -y)};
  return PointFault::kNone;
}

template <typename Law>
FK20_HD PointFault Decompress(const CompressedPoint& bytes, Affine& p) {
  return Decompress(bytes, p, [](const Fp& x) { return Law::Power(x, SquareRootExponent()); });
}

// With z the curve's parameter, the endomorphism of `Unit::LambdaSquared` multiplies by -z^2 on the
// subgroup and nowhere else: Scott, "A note on group membership tests for G1, G2 and GT on BLS
// pairing-friendly curves", section 6. This is the difference, so it is infinity just there.
template <typename Law>
FK20_HD typename Law::Point SubgroupDefect(const typename Law::Point& p) {
  // -z is 0xd201000000010000. From the top, these are the gaps below its six bits, a byte each.
  constexpr uint64_t kGaps = 0x102009030201;
  auto product = p;
  FK20_NO_UNROLL
  for (int round = 0; round < 2; ++round) {
    const auto base = product;
    FK20_NO_UNROLL
    for (uint64_t gaps = kGaps; gaps != 0; gaps >>= 8) {
      product = Law::Double(product, gaps & 0xff);
      if (gaps > 0xff) product = Law::Add(product, base);
    }
  }
  return Law::Add(product, Unit::LambdaSquared() * p);
}

template <typename Law>
FK20_HD bool IsInSubgroup(const typename Law::Point& p) {
  return Law::ToG1(SubgroupDefect<Law>(p)).IsInfinity();
}

// Both of the above: all that a point from a stranger must pass.
template <typename Law>
FK20_HD PointFault Decode(const CompressedPoint& bytes, Affine& p) {
  const PointFault fault = Decompress<Law>(bytes, p);
  return IsInSubgroup<Law>(Law::From(G1::FromAffine(p))) ? fault : PointFault::kOutsideSubgroup;
}

}  // namespace fk20
