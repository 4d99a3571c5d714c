// One element of Fp12 = Fp2[w]/(w^6 - ξ), spread over the lanes: lane k has the coefficient of w^k.
// The two spare lanes repeat the first two.
//
// Every coefficient of a product is a sum of products in Fp2, which is reduced once. So an
// operation is a table of which lanes meet.
#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "kernels/base/blst_api.h"
#include "kernels/field/packed_fp2.h"

namespace fk20::fp12_internal {

inline constexpr int kDegree = 6;

// lane(k) is the lane that the coefficient of w^k wants.
constexpr Picks ByPower(auto lane) {
  Picks picks{};
  for (int i = 0; i < kLanes; ++i) picks[i] = lane(i % kDegree);
  return picks;
}

// Among the lanes of f and ξf, the one with the coefficient of w^k in f w^i.
constexpr int Shifted(int k, int i) { return k >= i ? k - i : kOfSecond + k - i + kDegree; }
constexpr Picks ShiftedBy(int i) {
  return ByPower([=](int k) { return Shifted(k, i); });
}

// One lane on the left, times f w^i on the right.
constexpr PickedProduct Term(int lane, int i) {
  return {ByPower([=](int /*k*/) { return lane; }), ShiftedBy(i)};
}

inline constexpr std::array kProduct = {Term(0, 0), Term(1, 1), Term(2, 2),
                                        Term(3, 3), Term(4, 4), Term(5, 5)};

// Of the six terms of a coefficient of f^2, two repeat others, which come from 2f instead.
constexpr PickedProduct SquareTerm(int n) {
  const auto power = [=](int k) { return (k / 2 + n) % kDegree; };
  const auto twice = [=](int k) { return n == 2 || n == (k % 2 == 0 ? 1 : 3); };
  return {ByPower([=](int k) { return power(k) + (twice(k) ? kOfSecond : 0); }),
          ByPower([=](int k) { return Shifted(k, power(k)); })};
}
inline constexpr std::array kSquare = {SquareTerm(0), SquareTerm(1), SquareTerm(2), SquareTerm(3)};

inline constexpr std::array kLaneByLane = {PickedProduct{ShiftedBy(0), ShiftedBy(0)}};
inline constexpr std::array kLines = {std::array{Term(0, 0), Term(1, 2)},
                                      std::array{Term(2, 0), Term(3, 2)}};

// The lanes of a first pack for which `condition` holds, and the others from a second.
constexpr Picks FirstWhere(auto condition) {
  return ByPower([=](int k) { return condition(k) ? k : kOfSecond + k; });
}

}  // namespace fk20::fp12_internal

FK20_BEGIN_FLAT
namespace fk20 {

// Its coefficients are carried, and below 100p in size.
template <typename Isa>
class PackedFp12 {
 public:
  using F = PackedFp<Isa>;
  using F2 = PackedFp2<Isa>;

  static PackedFp12 FromBlst(const blst_fp12& f) {
    const auto flat = std::bit_cast<Flat>(f);
    const auto part = [&](int which) {
      return F::Load([&](int lane) -> const Fp& { return flat[PlaceOf(lane)][which]; });
    };
    return F::Run([&]() FK20_FLAT_LAMBDA { return PackedFp12(F2{part(0), part(1)}.Carried()); });
  }

  blst_fp12 ToBlst() const {
    Flat flat;
    c_.re.Store([&](int lane) -> Fp& { return flat[PlaceOf(lane)][0]; });
    c_.im.Store([&](int lane) -> Fp& { return flat[PlaceOf(lane)][1]; });
    return std::bit_cast<blst_fp12>(flat);
  }

  PackedFp12 operator*(const PackedFp12& other) const {
    return F::Run([&] {
      const Factor left(c_);
      return PackedFp12(other.Times(fp12_internal::kProduct, {left, left}).Carried());
    });
  }

  PackedFp12 Square() const {
    return F::Run([&] {
      const Factor once(c_), twice(c_ + c_), wrapped(c_.TimesXi());
      return PackedFp12(F2::Sum(fp12_internal::kSquare, {once, twice}, {once, wrapped}).Carried());
    });
  }

  // Times a + b w^2 + w^3, where a and b are lanes 2n and 2n + 1 of `lines`, and n is 0 or 1. That
  // can double the size, so at most four of these may follow another product.
  PackedFp12 TimesLine(const F2::Factor& lines, size_t n) const {
    static constexpr Picks kTimesCube = fp12_internal::ShiftedBy(3);
    return F::Run([&] {
      const F2 rest = Times(fp12_internal::kLines[n], {lines, lines});
      return PackedFp12((rest + F2::Pick(c_, c_.TimesXi(), kTimesCube)).Carried());
    });
  }

  // To the power p^6, which negates w. In the cyclotomic subgroup that is the inverse.
  PackedFp12 Conjugate() const {
    static constexpr Picks kEven = fp12_internal::FirstWhere([](int k) { return k % 2 == 0; });
    return F::Run([&] { return PackedFp12(F2::Pick(c_, F2{-c_.re, -c_.im}, kEven).Carried()); });
  }

  // For an element of the cyclotomic subgroup: Granger and Scott, "Faster squaring in the
  // cyclotomic subgroup of sixth degree extensions". With s = w^3, write f = A + B w + C w^2 over
  // Fp4 = Fp2[s]. Then f^2 is 3 (A^2 + s C^2 w + B^2 w^2) less twice the conjugate of f.
  PackedFp12 CyclotomicSquare() const {
    using fp12_internal::ByPower, fp12_internal::FirstWhere;
    static constexpr Picks kLow = FirstWhere([](int k) { return k < 3; });
    static constexpr Picks kEven = FirstWhere([](int k) { return k % 2 == 0; });
    static constexpr Picks kPartner = ByPower([](int k) { return (k + 3) % 6; });
    static constexpr Picks kHigh = ByPower([](int k) { return k % 3 + 3; });
    static constexpr Picks kHalved = ByPower([](int k) { return k / 2; });
    static constexpr Picks kOdd = ByPower([](int k) { return k == 1 ? kOfSecond + 2 : k / 4; });
    return F::Run([&] {
      // (a + bs)^2 = (a + b)(a + ξb) - (1 + ξ) ab + 2ab s. The first product takes the lane of a,
      // and the second that of b.
      const F2 partner = F2::Pick(c_, c_, kPartner);
      const Factor left(F2::Pick(c_ + partner, c_, kLow));
      const Factor right(F2::Pick(c_ + partner.TimesXi(), partner, kLow));
      const F2 products = F2::Sum(fp12_internal::kLaneByLane, {left, left}, {right, right});
      const F2 ab = F2::Pick(products, products, kHigh), wrapped = ab.TimesXi();
      const F2 plain = products - ab - wrapped;

      const F2 even = F2::Pick(plain, plain, kHalved), odd = F2::Pick(ab, wrapped, kOdd);
      const F2 squares = F2::Pick(even, odd + odd, kEven);
      const F2 rest = F2::Pick(squares - c_, squares + c_, kEven);
      return PackedFp12((squares + rest + rest).Reduced());
    });
  }

 private:
  using Factor = F2::Factor;
  using Flat = std::array<std::array<Fp, 2>, fp12_internal::kDegree>;

  explicit PackedFp12(const F2& coefficients) : c_(coefficients) {}

  // blst keeps the even powers of w, and then the odd.
  static int PlaceOf(int lane) { return lane % 2 * 3 + lane % fp12_internal::kDegree / 2; }

  F2 Times(std::span<const PickedProduct> terms, F2::Factors left) const {
    const Factor plain(c_), wrapped(c_.TimesXi());
    return F2::Sum(terms, left, {plain, wrapped});
  }

  F2 c_;
};

}  // namespace fk20
FK20_END_FLAT
