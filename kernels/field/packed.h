// Eight field elements side by side, for a CPU's vector unit.
//
// With m the modulus, an element x is held as any number congruent to xR, in signed limbs of weight
// 2^52: eight for Fp and five for Fr, which fixes R. Sums and differences go limb by limb, with no
// carry and no reduction. Only a product passes the carries along, in its operands, which it first
// makes positive by adding a multiple of m.
//
// A product, or a loaded element, is below 3m and has limbs below 46 * 2^52. Between products, Fp
// has room for sums of 40 of those, and of 300 if they are `Carried` on the way. Fr has room for
// sums of five, and only for products of which one factor is `Reduced`.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/field/field.h"
#include "kernels/field/ifma.h"
#include "kernels/field/words.h"

FK20_BEGIN_FLAT
namespace fk20 {

// The limbs of x 2^shift.
template <int kCount, int N>
constexpr std::array<int64_t, kCount> IfmaLimbs(const Limbs<N>& x, int shift = 0) {
  std::array<int64_t, kCount> limbs{};
  for (int bit = 0; bit < 32 * N; ++bit) {
    const int64_t value = x[bit / 32] >> bit % 32 & 1;
    limbs[(bit + shift) / kIfmaBits] |= value << (bit + shift) % kIfmaBits;
  }
  return limbs;
}

template <typename Prime>
struct PackedPrime;

template <>
struct PackedPrime<BasePrime> {
  static constexpr int kLimbs = 8, kBiasBits = 10;
  static constexpr int64_t kMinusInverse = 0x3fffcfffcfffd;  // -1/m modulo 2^52.
  static constexpr int64_t kReciprocal = 0x9d835d2f3;        // R/m, rounded down.
};

template <>
struct PackedPrime<ScalarPrime> {
  static constexpr int kLimbs = 5, kBiasBits = 4;
  static constexpr int64_t kMinusInverse = 0xffffeffffffff, kReciprocal = 35;
};

template <typename Isa>
struct PackedFp2;

// `Isa` is Ifma or PortableIfma. It has the operations of Field that curve/ and ntt/ need.
template <typename Prime, typename Isa>
class Packed {
 public:
  static constexpr int kWidth = kLanes;
  using Element = Field<Prime>;
  using Constant = Element;

  // Code that uses this type is quick only within `body`.
  template <typename Body>
  static auto Run(const Body& body) {
    return Isa::Run(body);
  }

  Packed() = default;
  explicit Packed(const Element& x) : Packed(Load([&](int) -> const Element& { return x; })) {}

  static Packed Zero() { return Broadcast({}); }
  static Packed One() { return Broadcast(kOne); }

  // Lane i gets source(i), a reference to an Element.
  template <typename Source>
  static Packed Load(Source source) {
    std::array<const Element*, kWidth> sources;
    for (int lane = 0; lane < kWidth; ++lane) sources[lane] = &source(lane);
    return LoadFrom(sources);
  }

  // Lane i goes to target(i).
  template <typename Target>
  void Store(Target target) const {
    InBlstForm().Write(target);
  }

  class Factor {
   public:
    explicit Factor(const Element& x) : limbs_(IfmaLimbs<kLimbs>(x.montgomery())) {}

   private:
    friend Packed;
    std::array<int64_t, PackedPrime<Prime>::kLimbs> limbs_;
  };

  // The same, times `factor`. That one product also changes the form.
  template <typename Target>
  void Store(Target target, const Factor& factor) const {
    Run([&] { return TimesReduced(Broadcast(factor.limbs_)); }).Write(target);
  }

  // Lane i is that of source(i), a reference to a Packed.
  template <typename Source>
  static Packed Gather(Source source) {
    Packed result = source(0);
    FK20_UNROLL_ON_HOST
    for (int lane = 1; lane < kWidth; ++lane) result.TakeLane(lane, source(lane));
    return result;
  }

  // The reverse of Gather.
  template <typename Target>
  void Scatter(Target target) const {
    FK20_UNROLL_ON_HOST
    for (int lane = 0; lane < kWidth; ++lane) target(lane).TakeLane(lane, *this);
  }

  static Packed Pick(const Packed& a, const Packed& b, const Picks& picks) {
    return Each([&](Words& x, int i) { Isa::Pick(x, a[i], b[i], picks); });
  }

  LaneMask IsZero() const {
    std::array<Element, kWidth> lanes;
    Store([&](int lane) -> Element& { return lanes[lane]; });
    return LaneMask::Where([&](int lane) { return lanes[lane].IsZero(); });
  }

  friend Packed Select(const LaneMask& mask, const Packed& a, const Packed& b) {
    return Each([&](Words& x, int i) { x = b[i] ^ ((a[i] ^ b[i]) & mask.words()); });
  }
  template <typename Condition>
  Packed NegatedWhere(Condition holds) const {
    const LaneMask mask = LaneMask::Where(holds);
    return Each([&](Words& x, int i) { x = (limb_[i] ^ mask.words()) - mask.words(); });
  }
  static bool ForAnyThread(bool condition) { return condition; }

  Packed operator+(const Packed& b) const {
    return Each([&](Words& x, int i) { x = limb_[i] + b[i]; });
  }
  Packed operator-(const Packed& b) const {
    return Each([&](Words& x, int i) { x = limb_[i] - b[i]; });
  }
  Packed operator-() const { return Zero() - *this; }

  template <uint32_t kFactor>
  Packed Times() const {
    return Each([&](Words& x, int i) { x = limb_[i] * int64_t{kFactor}; });
  }

  Packed Half() const {
    const Words odd = -(limb_[0] & 1);
    const Packed even = Each([&](Words& x, int i) { x = limb_[i] + (odd & kModulus[i]); });
    return Each([&](Words& x, int i) {
      x = even[i] >> 1;
      if (i + 1 < kLimbs) x += (even[i + 1] & 1) << (kIfmaBits - 1);
    });
  }

  // The same number, with all limbs but the top one below 2^52.
  Packed Carried() const {
    const Packed ripple = Rippled();
    return Each([&](Words& x, int i) { x = ripple[i] & (i + 1 < kLimbs ? kIfmaMask : -1); });
  }

  // The same element, carried, and from 0 to 1.3m.
  Packed Reduced() const { return (*this + Broadcast(kBias)).Carried().LessMultiple().Carried(); }

  // `b` is Reduced, or has been loaded and Carried.
  Packed TimesReduced(const Packed& b) const {
    return Run([&] {
      Wide product;
      product.Add(Operand(), b);
      return product.Reduce();
    });
  }

  // In Fp, 256 multiply-adds; a square takes 200, and a sum of two products 384.
  Packed operator*(const Packed& b) const {
    return Run([&] {
      Wide product;
      product.Add(Operand(), b.Operand());
      return product.Reduce();
    });
  }
  Packed& operator*=(const Packed& b) { return *this = *this * b; }

  Packed Square() const {
    return Run([&] { return Wide::Square(Operand()).Reduce(); });
  }

  static Packed SumOfProducts(const Packed& a, const Packed& b, const Packed& c, const Packed& d) {
    return Run([&] {
      Wide sum;
      sum.Add(a.Operand(), b.Operand());
      sum.Add(c.Operand(), d.Operand());
      return sum.Reduce();
    });
  }

 private:
  friend struct PackedFp2<Isa>;  // It sums more products before it reduces them.

  static constexpr int kLimbs = PackedPrime<Prime>::kLimbs, kBlstWords = Prime::kLimbs / 2;
  static constexpr int kShift = kIfmaBits * kLimbs - 64 * kBlstWords;  // From blst's R to this one.
  static constexpr auto kModulus = IfmaLimbs<kLimbs>(Prime::kModulus);
  static constexpr auto kBias = IfmaLimbs<kLimbs>(Prime::kModulus, PackedPrime<Prime>::kBiasBits);
  static constexpr auto kOne =
      IfmaLimbs<kLimbs>(ShiftLeftModulo(Montgomery<Prime>::kR, kShift, Prime::kModulus));

  // A product before its reduction.
  class Wide {
   public:
    void Add(const Packed& a, const Packed& b) {
      FK20_UNROLL_ON_HOST
      for (int i = 0; i < kLimbs; ++i) AddRow(i, a[i], b, 0);
    }

    Wide& operator-=(const Wide& other) {
      FK20_UNROLL_ON_HOST
      for (int i = 0; i < 2 * kLimbs; ++i) column_[i] -= other.column_[i];
      return *this;
    }

    static Wide Square(const Packed& a) {
      Wide square;
      FK20_UNROLL_ON_HOST
      for (int i = 0; i < kLimbs; ++i) square.AddRow(i, a[i], a, i + 1);
      FK20_UNROLL_ON_HOST
      for (Words& column : square.column_) column += column;
      FK20_UNROLL_ON_HOST
      for (int i = 0; i < kLimbs; ++i) square.AddTerm(2 * i, a[i], a[i]);
      return square;
    }

    static Wide Shifted(const Packed& a, int bits) {
      Wide shifted;
      shifted.AddRow(0, Words{} + (int64_t{1} << bits), a, 0);
      return shifted;
    }

    // Montgomery's: adds the multiple of m that clears the low columns, and returns the next ones.
    template <int kLow = kLimbs>
    Packed Reduce() {
      const Packed modulus = Broadcast(kModulus);
      FK20_UNROLL_ON_HOST
      for (int i = 0; i < kLow; ++i) {
        Words factor = {};
        Isa::AddLow(factor, column_[i], Words{} + PackedPrime<Prime>::kMinusInverse);
        // The low half of the first term would only round the column up.
        column_[i + 1] += (column_[i] + kIfmaMask) >> kIfmaBits;
        Isa::AddHigh(column_[i + 1], factor, modulus[0]);
        AddRow(i, factor, modulus, 1);
      }
      return Each([&](Words& x, int i) { x = column_[kLow + i]; });
    }

   private:
    [[gnu::always_inline]] void AddTerm(int place, const Words& a, const Words& b) {
      Isa::AddLow(column_[place], a, b);
      Isa::AddHigh(column_[place + 1], a, b);
    }
    void AddRow(int row, const Words& factor, const Packed& b, int first) {
      FK20_UNROLL_ON_HOST
      for (int j = 0; j < kLimbs; ++j) {
        if (j >= first) AddTerm(row + j, factor, b[j]);
      }
    }

    Words column_[2 * kLimbs] = {};
  };

  const Words& operator[](int i) const { return limb_[i]; }

  template <typename Set>
  static Packed Each(Set set) {
    Packed result;
    FK20_UNROLL_ON_HOST
    for (int i = 0; i < kLimbs; ++i) set(result.limb_[i], i);
    return result;
  }

  static Packed Broadcast(const std::array<int64_t, kLimbs>& limbs) {
    return Each([&](Words& x, int i) { Isa::Fill(x, limbs[i]); });
  }

  void TakeLane(int lane, const Packed& other) {
    const LaneMask mask = LaneMask::Where([&](int i) { return i == lane; });
    *this = Select(mask, other, *this);
  }

  // Each limb has taken the carry of the one below, which still holds it above its 52 bits.
  Packed Rippled() const {
    Packed result = *this;
    FK20_UNROLL_ON_HOST
    for (int i = 1; i < kLimbs; ++i) result.limb_[i] += result[i - 1] >> kIfmaBits;
    return result;
  }
  Packed Operand() const { return (*this + Broadcast(kBias)).Rippled(); }

  // One step of Barrett's, on a number from 0 to R. It needs only the low 52 bits of each limb.
  Packed LessMultiple() const {
    const Packed modulus = Broadcast(kModulus);
    Words quotient = {};
    Isa::AddHigh(quotient, limb_[kLimbs - 1], Words{} + PackedPrime<Prime>::kReciprocal);
    return Each([&](Words& x, int i) {
      Words multiple = {};
      Isa::AddLow(multiple, quotient, modulus[i]);
      if (i > 0) Isa::AddHigh(multiple, quotient, modulus[i - 1]);
      x = (limb_[i] & kIfmaMask) - multiple;
    });
  }

  static Packed LoadFrom(const std::array<const Element*, kWidth>& sources) {
    return Run([&] {
      Words words[kBlstWords + 2] = {};  // With a zero at each end.
      LoadColumns(sources, kBlstWords - 4, &words[kBlstWords - 3]);
      LoadColumns(sources, 0, &words[1]);
      const Packed shifted = Each([&](Words& x, int i) {
        const int bit = 64 + kIfmaBits * i - kShift, word = bit / 64, shift = bit % 64;
        x = Words(Unsigned(words[word]) >> shift);
        if (shift + kIfmaBits > 64) x |= words[word + 1] << (64 - shift);
      });
      return shifted.LessMultiple();
    });
  }

  // The number over 2^kShift, which is below 2m.
  Packed InBlstForm() const {
    return Run([&] { return Wide::Shifted(Reduced(), kIfmaBits - kShift).template Reduce<1>(); });
  }

  // For a number from 0 to 2m.
  template <typename Target>
  void Write(Target target) const {
    std::array<Element*, kWidth> targets;
    for (int lane = 0; lane < kWidth; ++lane) targets[lane] = &target(lane);
    WriteTo(targets);
  }

  void WriteTo(const std::array<Element*, kWidth>& targets) const {
    Run([&] {
      const Packed loose = Carried();
      const Packed less = (loose - Broadcast(kModulus)).Carried();
      const Words negative = less[kLimbs - 1] >> 63;
      Words words[kBlstWords + 1] = {};
      FK20_UNROLL_ON_HOST
      for (int i = 0; i < kLimbs; ++i) {
        const Words limb = less[i] ^ ((less[i] ^ loose[i]) & negative);
        const int word = kIfmaBits * i / 64, shift = kIfmaBits * i % 64;
        words[word] |= limb << shift;
        if (shift > 0) words[word + 1] |= limb >> (64 - shift);
      }
      StoreColumns(&words[0], targets, 0);
      if (kBlstWords > 4) StoreColumns(&words[kBlstWords - 4], targets, kBlstWords - 4);
    });
  }

  Words limb_[kLimbs];
};

template <typename Isa>
using PackedFp = Packed<BasePrime, Isa>;
template <typename Isa>
using PackedFr = Packed<ScalarPrime, Isa>;

}  // namespace fk20
FK20_END_FLAT
