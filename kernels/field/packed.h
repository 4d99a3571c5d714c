// Eight elements of Fp side by side, for a CPU's vector unit.
//
// An element x is held as any number congruent to x 2^416, in eight signed limbs of weight 2^52.
// Sums and differences go limb by limb, with no carry and no reduction. Only a product passes the
// carries along, in its operands, which it first makes positive by adding 2^10 p.
//
// A product, or a loaded element, is below 3p and has limbs below 46 * 2^52. So between products
// the limbs have room for sums of 40 of those, and for 300 if they are `Carried` on the way.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/field/field.h"
#include "kernels/field/ifma.h"
#include "kernels/field/words.h"

namespace fk20 {

namespace packed_internal {

inline constexpr int kLimbs = 8;

// The limbs of x 2^shift.
constexpr std::array<int64_t, kLimbs> LimbsOf(const Fp::Number& x, int shift = 0) {
  std::array<int64_t, kLimbs> limbs{};
  for (int bit = 0; bit < 32 * BasePrime::kLimbs; ++bit) {
    const int64_t value = x[bit / 32] >> bit % 32 & 1;
    limbs[(bit + shift) / kIfmaBits] |= value << (bit + shift) % kIfmaBits;
  }
  return limbs;
}

constexpr std::array<int64_t, kLimbs> PowerOfTwo(int exponent) {
  return LimbsOf(ShiftLeftModulo(Fp::Number{1}, exponent, BasePrime::kModulus));
}

inline constexpr auto kModulus = LimbsOf(BasePrime::kModulus);
inline constexpr auto kBias = LimbsOf(BasePrime::kModulus, 10);
inline constexpr auto kOne = PowerOfTwo(416), kBlstOne = PowerOfTwo(384);
inline constexpr int64_t kMinusInverse = 0x3fffcfffcfffd;  // -1/p modulo 2^52.
inline constexpr int64_t kReciprocal = 0x9d835d2f3;        // 2^416/p, rounded down.

}  // namespace packed_internal

// `Isa` is Ifma or PortableIfma. It has the operations of Field that curve/ needs.
template <typename Isa>
class PackedFp {
 public:
  static constexpr int kWidth = kLanes;
  using Constant = Fp;

  // Code that uses this type is quick only within `body`.
  template <typename Body>
  static auto Run(const Body& body) {
    return Isa::Run(body);
  }

  PackedFp() = default;
  explicit PackedFp(const Fp& x) : PackedFp(Load([&](int) -> const Fp& { return x; })) {}

  static PackedFp Zero() { return Broadcast({}); }
  static PackedFp One() { return Broadcast(packed_internal::kOne); }

  // Lane i gets source(i), a reference to an Fp.
  template <typename Source>
  static PackedFp Load(Source source) {
    std::array<const Fp*, kWidth> sources;
    for (int lane = 0; lane < kWidth; ++lane) sources[lane] = &source(lane);
    return LoadFrom(sources);
  }

  // Lane i goes to target(i).
  template <typename Target>
  void Store(Target target) const {
    std::array<Fp*, kWidth> targets;
    for (int lane = 0; lane < kWidth; ++lane) targets[lane] = &target(lane);
    StoreTo(targets);
  }

  // Lane i is that of source(i), a reference to a PackedFp.
  template <typename Source>
  static PackedFp Gather(Source source) {
    PackedFp result = source(0);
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

  LaneMask IsZero() const {
    std::array<Fp, kWidth> lanes;
    Store([&](int lane) -> Fp& { return lanes[lane]; });
    return LaneMask::Where([&](int lane) { return lanes[lane].IsZero(); });
  }

  friend PackedFp Select(const LaneMask& mask, const PackedFp& a, const PackedFp& b) {
    return Each([&](Words& x, int i) { x = b[i] ^ ((a[i] ^ b[i]) & mask.words()); });
  }
  template <typename Condition>
  PackedFp NegatedWhere(Condition holds) const {
    const LaneMask mask = LaneMask::Where(holds);
    return Each([&](Words& x, int i) { x = (limb_[i] ^ mask.words()) - mask.words(); });
  }
  static bool ForAnyThread(bool condition) { return condition; }

  PackedFp operator+(const PackedFp& b) const {
    return Each([&](Words& x, int i) { x = limb_[i] + b[i]; });
  }
  PackedFp operator-(const PackedFp& b) const {
    return Each([&](Words& x, int i) { x = limb_[i] - b[i]; });
  }
  PackedFp operator-() const { return Zero() - *this; }

  template <uint32_t kFactor>
  PackedFp Times() const {
    return Each([&](Words& x, int i) { x = limb_[i] * int64_t{kFactor}; });
  }

  PackedFp Half() const {
    const Words odd = -(limb_[0] & 1);
    const PackedFp even =
        Each([&](Words& x, int i) { x = limb_[i] + (odd & packed_internal::kModulus[i]); });
    return Each([&](Words& x, int i) {
      x = even[i] >> 1;
      if (i + 1 < kLimbs) x += (even[i + 1] & 1) << (kIfmaBits - 1);
    });
  }

  // The same number, with all limbs but the top one below 2^52.
  PackedFp Carried() const {
    const PackedFp ripple = Rippled();
    return Each([&](Words& x, int i) { x = ripple[i] & (i + 1 < kLimbs ? kIfmaMask : -1); });
  }

  // 264 multiply-adds; a square takes 208, and a sum of two products 392.
  PackedFp operator*(const PackedFp& b) const {
    return Run([&] {
      Wide product;
      product.Add(Operand(), b.Operand());
      return product.Reduce();
    });
  }
  PackedFp& operator*=(const PackedFp& b) { return *this = *this * b; }

  PackedFp Square() const {
    return Run([&] { return Wide::Square(Operand()).Reduce(); });
  }

  static PackedFp SumOfProducts(const PackedFp& a, const PackedFp& b, const PackedFp& c,
                                const PackedFp& d) {
    return Run([&] {
      Wide sum;
      sum.Add(a.Operand(), b.Operand());
      sum.Add(c.Operand(), d.Operand());
      return sum.Reduce();
    });
  }

 private:
  static constexpr int kLimbs = packed_internal::kLimbs, kBlstWords = BasePrime::kLimbs / 2;

  // A product before its reduction.
  class Wide {
   public:
    void Add(const PackedFp& a, const PackedFp& b) {
      FK20_UNROLL_ON_HOST
      for (int i = 0; i < kLimbs; ++i) AddRow(i, a[i], b, 0);
    }

    static Wide Square(const PackedFp& a) {
      Wide square;
      FK20_UNROLL_ON_HOST
      for (int i = 0; i < kLimbs; ++i) square.AddRow(i, a[i], a, i + 1);
      FK20_UNROLL_ON_HOST
      for (Words& column : square.column_) column += column;
      FK20_UNROLL_ON_HOST
      for (int i = 0; i < kLimbs; ++i) square.AddTerm(2 * i, a[i], a[i]);
      return square;
    }

    // Montgomery's: adds the multiple of p that clears the low half, and returns the high half.
    PackedFp Reduce() {
      const PackedFp modulus = Broadcast(packed_internal::kModulus);
      FK20_UNROLL_ON_HOST
      for (int i = 0; i < kLimbs; ++i) {
        Words factor = {};
        Isa::AddLow(factor, column_[i], Words{} + packed_internal::kMinusInverse);
        AddRow(i, factor, modulus, 0);
        column_[i + 1] += column_[i] >> kIfmaBits;
      }
      return Each([&](Words& x, int i) { x = column_[kLimbs + i]; });
    }

   private:
    void AddTerm(int place, const Words& a, const Words& b) {
      Isa::AddLow(column_[place], a, b);
      Isa::AddHigh(column_[place + 1], a, b);
    }
    void AddRow(int row, const Words& factor, const PackedFp& b, int first) {
      FK20_UNROLL_ON_HOST
      for (int j = 0; j < kLimbs; ++j) {
        if (j >= first) AddTerm(row + j, factor, b[j]);
      }
    }

    Words column_[2 * kLimbs] = {};
  };

  const Words& operator[](int i) const { return limb_[i]; }

  template <typename Set>
  static PackedFp Each(Set set) {
    PackedFp result;
    FK20_UNROLL_ON_HOST
    for (int i = 0; i < kLimbs; ++i) set(result.limb_[i], i);
    return result;
  }

  static PackedFp Broadcast(const std::array<int64_t, kLimbs>& limbs) {
    return Each([&](Words& x, int i) { x = Words{} + limbs[i]; });
  }

  void TakeLane(int lane, const PackedFp& other) {
    const LaneMask mask = LaneMask::Where([&](int i) { return i == lane; });
    *this = Select(mask, other, *this);
  }

  // Each limb has taken the carry of the one below, which still holds it above its 52 bits.
  PackedFp Rippled() const {
    PackedFp result = *this;
    FK20_UNROLL_ON_HOST
    for (int i = 1; i < kLimbs; ++i) result.limb_[i] += result[i - 1] >> kIfmaBits;
    return result;
  }
  PackedFp Operand() const { return (*this + Broadcast(packed_internal::kBias)).Rippled(); }

  // Memory has blst's form, x 2^384. It is shifted up by 32 bits, and one step of Barrett's takes
  // off all but the last multiples of p.
  static PackedFp LoadFrom(const std::array<const Fp*, kWidth>& sources) {
    return Run([&] {
      Words words[kBlstWords + 2] = {};  // With a zero at each end.
      LoadColumns(sources, 2, &words[3]);
      LoadColumns(sources, 0, &words[1]);
      const PackedFp shifted = Each([&](Words& x, int i) {
        const int word = (kIfmaBits * i + 32) / 64, shift = (kIfmaBits * i + 32) % 64;
        x = Words(Unsigned(words[word]) >> shift);
        if (shift + kIfmaBits > 64) x |= words[word + 1] << (64 - shift);
      });
      Words quotient = {};
      Isa::AddHigh(quotient, shifted[kLimbs - 1], Words{} + packed_internal::kReciprocal);
      const PackedFp modulus = Broadcast(packed_internal::kModulus);
      return Each([&](Words& x, int i) {
        Words multiple = {};
        Isa::AddLow(multiple, quotient, modulus[i]);
        if (i > 0) Isa::AddHigh(multiple, quotient, modulus[i - 1]);
        x = (shifted[i] & kIfmaMask) - multiple;
      });
    });
  }

  void StoreTo(const std::array<Fp*, kWidth>& targets) const {
    Run([&] {
      const PackedFp loose = (*this * Broadcast(packed_internal::kBlstOne)).Carried();
      const PackedFp less = (loose - Broadcast(packed_internal::kModulus)).Carried();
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
      StoreColumns(&words[2], targets, 2);
    });
  }

  Words limb_[kLimbs];
};

}  // namespace fk20
