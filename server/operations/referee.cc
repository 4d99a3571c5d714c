#include "server/operations/referee.h"

#include <blst.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <iterator>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/log/absl_check.h"
#include "kernels/spec.h"

namespace fk20 {
namespace {

constexpr int kLogSize = std::countr_zero(kElementsPerBlob);
constexpr size_t kWeightLimbs = 2;

template <auto operation>
blst_fr Apply(const auto&... operands) {
  blst_fr result;
  operation(&result, &operands...);
  return result;
}
blst_fr operator*(const blst_fr& a, const blst_fr& b) { return Apply<blst_fr_mul>(a, b); }
blst_fr operator+(const blst_fr& a, const blst_fr& b) { return Apply<blst_fr_add>(a, b); }
blst_fr operator-(const blst_fr& a, const blst_fr& b) { return Apply<blst_fr_sub>(a, b); }
blst_fr operator/(const blst_fr& a, const blst_fr& b) { return a * Apply<blst_fr_inverse>(b); }

using Limbs = std::array<uint64_t, 4>;  // A plain number, from its lowest limb up.

blst_fr Number(unsigned __int128 value) {
  const Limbs limbs = {static_cast<uint64_t>(value), static_cast<uint64_t>(value >> 64)};
  return Apply<blst_fr_from_uint64>(limbs[0]);
}

Limbs ToLimbs(const blst_fr& value) {
  Limbs limbs;
  blst_uint64_from_fr(limbs.data(), &value);
  return limbs;
}

Limbs ReadElement(const char* bytes) {
  Limbs limbs;
  for (uint64_t& limb : limbs | std::views::reverse) {
    std::memcpy(&limb, std::exchange(bytes, bytes + sizeof(limb)), sizeof(limb));
    limb = __builtin_bswap64(limb);
  }
  return limbs;
}

bool IsInRange(const Limbs& limbs) {
  if (limbs[3] < uint64_t{0x73ed} << 48) return true;  // The modulus starts so.
  const auto scalar = std::bit_cast<blst_scalar>(limbs);
  return blst_scalar_fr_check(&scalar);
}

std::string ToBytes(const blst_scalar& scalar) {
  std::string bytes(kBytesPerElement, '\0');
  blst_bendian_from_scalar(reinterpret_cast<uint8_t*>(bytes.data()), &scalar);
  return bytes;
}

blst_fr ToTheSize(blst_fr x) {
  for (int i = 0; i < kLogSize; ++i) x = x * x;
  return x;
}

// The specification's root of order 8192: 7 to the power (modulus - 1) / 8192.
blst_fr ExtendedRoot() {
  blst_scalar exponent;
  const blst_fr minus_one = Number(0) - Number(1);
  blst_scalar_from_fr(&exponent, &minus_one);
  blst_fr root = Number(1);
  for (int bit = 255; bit > kLogSize; --bit) {
    root = root * root * Number(exponent.b[bit / 8] >> bit % 8 & 1 ? 7 : 1);
  }
  return root;
}

// The Lagrange polynomials of the n roots of X^n - c are (X^n - c) x / (n c (X - x)). These are
// their values at z, in bit-reversed order, for the roots x = first * step^i.
std::vector<blst_fr> LagrangeAt(const blst_fr& z, const blst_fr& first, const blst_fr& step) {
  const blst_fr c = ToTheSize(first), scale = (ToTheSize(z) - c) / (Number(kElementsPerBlob) * c);
  std::vector<blst_fr> values(kElementsPerBlob);
  blst_fr x = first;
  for (uint32_t i = 0; i < kElementsPerBlob; ++i, x = x * step) {
    uint32_t reversed = 0;
    for (int bit = 0; bit < kLogSize; ++bit) reversed = reversed << 1 | (i >> bit & 1);
    values[reversed] = scale * x / (z - x);
  }
  return values;
}

class BlstReferee final : public Referee {
 public:
  BlstReferee() {
    std::array<uint8_t, 64> random;
    ABSL_CHECK_EQ(RAND_bytes(random.data(), random.size()), 1);
    blst_scalar point;
    blst_scalar_from_be_bytes(&point, random.data(), random.size());
    point_ = ToBytes(point);

    const blst_fr z = Apply<blst_fr_from_scalar>(point), root = ExtendedRoot();
    std::vector<blst_fr> powers = {Number(1)};
    while (powers.size() < kElementsPerBlob) powers.push_back(powers.back() * z);
    const std::array forms = {LagrangeAt(z, Number(1), root * root),
                              LagrangeAt(z, root, root * root), powers};
    for (size_t form = 0; form < forms.size(); ++form) {
      std::ranges::transform(forms[form], std::back_inserter(weights_[form]), ToLimbs);
    }
  }

  const std::string& point() const override { return point_; }

  std::optional<std::string> Evaluate(std::string_view elements, Form form) const override {
    if (elements.size() != kBytesPerBlob) return std::nullopt;
    // Products of limbs are added up by their place, and reduced once at the end.
    std::array<unsigned __int128, 8> places = {};
    const char* next = elements.data();
    for (const Limbs& weight : weights_[static_cast<size_t>(form)]) {
      const Limbs element = ReadElement(std::exchange(next, next + kBytesPerElement));
      if (!IsInRange(element)) return std::nullopt;
#pragma GCC unroll 16
      for (int n = 0; n < 16; ++n) {
        const auto product = static_cast<unsigned __int128>(element[n / 4]) * weight[n % 4];
        places[n / 4 + n % 4] += static_cast<uint64_t>(product);
        places[n / 4 + n % 4 + 1] += product >> 64;
      }
    }
    blst_fr sum{};
    for (const unsigned __int128 place : places | std::views::reverse) {
      sum = sum * Number(static_cast<unsigned __int128>(1) << 64) + Number(place);
    }
    return ToBytes(std::bit_cast<blst_scalar>(ToLimbs(sum)));
  }

 private:
  std::string point_;
  std::array<std::vector<Limbs>, 3> weights_;  // For each form.
};

}  // namespace

std::unique_ptr<Referee> NewReferee() { return std::make_unique<BlstReferee>(); }

std::string RandomWeight() {
  blst_scalar weight = {};
  ABSL_CHECK_EQ(RAND_bytes(weight.b, kWeightLimbs * sizeof(uint64_t)), 1);
  return ToBytes(weight);
}

Mixture::Mixture() : sums_(kElementsPerBlob) {}

bool Mixture::Add(std::string_view elements, std::string_view weight) {
  if (elements.size() != kBytesPerBlob) return false;
  const Limbs factor = ReadElement(weight.data());
  const char* next = elements.data();
  for (auto& sum : sums_) {
    const Limbs element = ReadElement(std::exchange(next, next + kBytesPerElement));
    if (!IsInRange(element)) return false;
#pragma GCC unroll 2
    for (size_t j = 0; j < kWeightLimbs; ++j) {
      unsigned __int128 carry = 0;
#pragma GCC unroll 7
      for (size_t i = 0; i + j < sum.size(); ++i, carry >>= 64) {
        if (i < element.size()) carry += static_cast<unsigned __int128>(element[i]) * factor[j];
        carry += sum[i + j];
        sum[i + j] = static_cast<uint64_t>(carry);
      }
    }
  }
  return true;
}

std::string Mixture::Sum() const {
  std::string elements;
  for (const auto& sum : sums_) {
    blst_scalar reduced;
    blst_scalar_from_le_bytes(&reduced, reinterpret_cast<const uint8_t*>(sum.data()), sizeof(sum));
    elements += ToBytes(reduced);
  }
  return elements;
}

}  // namespace fk20
