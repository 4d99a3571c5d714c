#include "server/operations/referee.h"

#include <blst.h>
#include <openssl/rand.h>

#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "absl/log/absl_check.h"
#include "kernels/spec.h"

namespace fk20 {
namespace {

constexpr int kLogSize = std::countr_zero(kElementsPerBlob);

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

blst_fr Number(uint64_t value) {
  const uint64_t limbs[4] = {value};
  return Apply<blst_fr_from_uint64>(limbs[0]);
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
    weights_ = {LagrangeAt(z, Number(1), root * root), LagrangeAt(z, root, root * root), powers};
  }

  const std::string& point() const override { return point_; }

  std::optional<std::string> Evaluate(std::string_view elements, Form form) const override {
    if (elements.size() != kBytesPerBlob) return std::nullopt;
    const auto* next = reinterpret_cast<const uint8_t*>(elements.data());
    // A plain number times one in Montgomery's form is a plain number, so none is converted.
    blst_fr sum{};
    for (const blst_fr& weight : weights_[static_cast<size_t>(form)]) {
      blst_scalar element;
      blst_scalar_from_bendian(&element, std::exchange(next, next + kBytesPerElement));
      if (!blst_scalar_fr_check(&element)) return std::nullopt;
      sum = sum + std::bit_cast<blst_fr>(element) * weight;
    }
    return ToBytes(std::bit_cast<blst_scalar>(sum));
  }

 private:
  std::string point_;
  std::array<std::vector<blst_fr>, 3> weights_;  // For each form.
};

}  // namespace

std::unique_ptr<Referee> NewReferee() { return std::make_unique<BlstReferee>(); }

}  // namespace fk20
