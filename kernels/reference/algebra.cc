#include "kernels/reference/algebra.h"

#include <utility>

namespace fk20::reference {
namespace {

constexpr size_t kBits = 255;

const uint8_t* In(std::string_view bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }
uint8_t* Out(std::string& bytes) { return reinterpret_cast<uint8_t*>(bytes.data()); }

blst_scalar Plain(const Scalar& x) {
  blst_scalar plain;
  blst_scalar_from_fr(&plain, &x.value);
  return plain;
}

// The result of one of blst's functions, whose first argument is its output.
template <typename Function, typename... Operands>
Scalar Apply(Function function, const Operands&... operands) {
  Scalar result;
  function(&result.value, &operands...);
  return result;
}

// The values at 1, root, root^2 and so on, where root has the order p.size().
std::vector<Scalar> Transform(const Polynomial& p, const Scalar& root) {
  const size_t half = p.size() / 2;
  if (half == 0) return p;
  Polynomial even, odd;
  for (size_t i = 0; i < p.size(); ++i) (i % 2 == 0 ? even : odd).push_back(p[i]);
  even = Transform(even, root * root);
  odd = Transform(odd, root * root);
  std::vector<Scalar> values(p.size());
  Scalar x = 1;
  for (size_t i = 0; i < half; ++i, x = x * root) {
    values[i] = even[i] + x * odd[i];
    values[half + i] = even[i] - x * odd[i];
  }
  return values;
}

std::vector<Scalar> Reordered(const std::vector<Scalar>& values) {
  std::vector<Scalar> reordered;
  for (size_t i = 0; i < values.size(); ++i)
    reordered.push_back(values[Reversed(i, values.size())]);
  return reordered;
}

// first * p(ratio * X)
Polynomial Stretched(Polynomial p, Scalar first, const Scalar& ratio) {
  for (size_t i = 0; i < p.size(); ++i, first = first * ratio) p[i] = p[i] * first;
  return p;
}

}  // namespace

Scalar::Scalar(uint64_t number) : value() {
  const uint64_t limbs[4] = {number};
  if (number != 0) blst_fr_from_uint64(&value, limbs);
}

std::optional<Scalar> Scalar::Read(std::string_view bytes) {
  blst_scalar plain;
  blst_scalar_from_bendian(&plain, In(bytes));
  if (!blst_scalar_fr_check(&plain)) return std::nullopt;
  return Apply(blst_fr_from_scalar, plain);
}

Scalar Scalar::Hash(std::string_view bytes) {
  uint8_t digest[32];
  blst_sha256(digest, In(bytes), bytes.size());
  blst_scalar plain;
  blst_scalar_from_be_bytes(&plain, digest, sizeof(digest));
  return Apply(blst_fr_from_scalar, plain);
}

// 7 to the power (modulus - 1) / order: so the lowest bits of modulus - 1 are left out.
Scalar Scalar::RootOfUnity(uint64_t order) {
  const blst_scalar exponent = Plain(Scalar(0) - 1);
  Scalar root = 1;
  for (size_t bit = kBits; bit >= 64 || uint64_t{1} << bit >= order; --bit) {
    root = root * root * (exponent.b[bit / 8] >> bit % 8 & 1 ? 7 : 1);
  }
  return root;
}

std::string Scalar::Bytes() const {
  std::string bytes(32, '\0');
  const blst_scalar plain = Plain(*this);
  blst_bendian_from_scalar(Out(bytes), &plain);
  return bytes;
}

Scalar Scalar::Power(uint64_t exponent) const {
  if (exponent == 0) return 1;
  return (*this * *this).Power(exponent / 2) * (exponent % 2 == 1 ? *this : 1);
}

Scalar Scalar::operator+(const Scalar& other) const {
  return Apply(blst_fr_add, value, other.value);
}
Scalar Scalar::operator-(const Scalar& other) const {
  return Apply(blst_fr_sub, value, other.value);
}
Scalar Scalar::operator*(const Scalar& other) const {
  return Apply(blst_fr_mul, value, other.value);
}
Scalar Scalar::operator/(const Scalar& other) const {
  return *this * Apply(blst_fr_inverse, other.value);
}

std::optional<Point> Point::Read(std::string_view bytes) {
  blst_p1_affine affine;
  if (blst_p1_uncompress(&affine, In(bytes)) != BLST_SUCCESS) return std::nullopt;
  if (!blst_p1_affine_in_g1(&affine)) return std::nullopt;
  return From(affine);
}

Point Point::From(const blst_p1_affine& affine) {
  Point point;
  blst_p1_from_affine(&point.value, &affine);
  return point;
}

blst_p1_affine Point::Affine() const {
  blst_p1_affine affine;
  blst_p1_to_affine(&affine, &value);
  return affine;
}

std::string Point::Bytes() const {
  std::string bytes(48, '\0');
  const blst_p1_affine affine = Affine();
  blst_p1_affine_compress(Out(bytes), &affine);
  return bytes;
}

Point Point::operator+(const Point& other) const {
  Point sum;
  blst_p1_add_or_double(&sum.value, &value, &other.value);
  return sum;
}

Point Point::operator-(Point other) const {
  blst_p1_cneg(&other.value, true);
  return *this + other;
}

Point Point::operator*(const Scalar& factor) const {
  Point product;
  blst_p1_mult(&product.value, &value, Plain(factor).b, kBits);
  return product;
}

Point Combine(std::span<const blst_p1_affine> points, std::span<const Scalar> factors) {
  std::vector<size_t> terms;
  for (size_t i = 0; i < factors.size(); ++i) {
    if (!blst_p1_affine_is_inf(&points[i])) terms.push_back(i);
  }
  Point sum;
  if (terms.size() < 32) {  // For so few, blst's method needs a large stack.
    for (const size_t i : terms) sum = sum + Point::From(points[i]) * factors[i];
    return sum;
  }
  std::vector<blst_scalar> plain(factors.size());
  std::vector<const blst_p1_affine*> each_point;
  std::vector<const uint8_t*> each_factor;
  for (const size_t i : terms) {
    plain[i] = Plain(factors[i]);
    each_point.push_back(&points[i]);
    each_factor.push_back(plain[i].b);
  }
  std::vector<uint64_t> scratch(blst_p1s_mult_pippenger_scratch_sizeof(terms.size()) / 8);
  blst_p1s_mult_pippenger(&sum.value, each_point.data(), terms.size(), each_factor.data(), kBits,
                          scratch.data());
  return sum;
}

bool PairingsAreEqual(const Point& a, const blst_p2_affine& b, const Point& c,
                      const blst_p2_affine& d) {
  const auto half_pairing = [](const blst_p1_affine& p, const blst_p2_affine& q) {
    blst_fp12 result = *blst_fp12_one();
    if (!blst_p1_affine_is_inf(&p)) blst_miller_loop(&result, &q, &p);
    return result;
  };
  const blst_fp12 left = half_pairing(a.Affine(), b), right = half_pairing(c.Affine(), d);
  return blst_fp12_finalverify(&left, &right);
}

size_t Reversed(size_t index, size_t size) {
  return size == 1 ? 0 : index % 2 * (size / 2) + Reversed(index / 2, size / 2);
}

std::vector<Scalar> ValuesOf(Polynomial p, const Scalar& shift) {
  const Scalar root = Scalar::RootOfUnity(p.size());
  return Reordered(Transform(Stretched(std::move(p), 1, shift), root));
}

Polynomial PolynomialOf(const std::vector<Scalar>& values, const Scalar& shift) {
  const Scalar one = 1, root = Scalar::RootOfUnity(values.size());
  return Stretched(Transform(Reordered(values), one / root), one / values.size(), one / shift);
}

Scalar ValueAt(const Polynomial& p, const Scalar& x) {
  Scalar value;
  for (size_t i = p.size(); i-- > 0;) value = value * x + p[i];
  return value;
}

Polynomial Quotient(const Polynomial& p, size_t degree, const Scalar& constant) {
  Polynomial q(p.size());
  for (size_t i = p.size() - degree; i-- > 0;) q[i] = p[i + degree] + constant * q[i + degree];
  return q;
}

}  // namespace fk20::reference
