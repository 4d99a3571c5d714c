// Scalars, points and polynomials for specification.h: blst's functions, under shorter names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/base/blst_api.h"

namespace fk20::reference {

struct Scalar {
  Scalar(uint64_t number = 0);  // NOLINT(google-explicit-constructor)
  // From 32 bytes. Nothing, unless they are below the modulus.
  static std::optional<Scalar> Read(std::string_view bytes);
  // The specification's hash_to_bls_field.
  static Scalar Hash(std::string_view bytes);
  // The specification's primitive root of this order, which is a power of two.
  static Scalar RootOfUnity(uint64_t order);

  std::string Bytes() const;
  Scalar Power(uint64_t exponent) const;

  Scalar operator+(const Scalar& other) const;
  Scalar operator-(const Scalar& other) const;
  Scalar operator*(const Scalar& other) const;
  Scalar operator/(const Scalar& other) const;
  bool operator==(const Scalar& other) const { return Bytes() == other.Bytes(); }

  blst_fr value;
};

struct Point {
  // From 48 bytes. Nothing, unless they are a point of G1.
  static std::optional<Point> Read(std::string_view bytes);
  static Point From(const blst_p1_affine& affine);

  blst_p1_affine Affine() const;
  std::string Bytes() const;

  Point operator+(const Point& other) const;
  Point operator-(Point other) const;
  Point operator*(const Scalar& factor) const;

  blst_p1 value = {};  // Infinity.
};

// The sum of points[i] * factors[i], over the factors.
Point Combine(std::span<const blst_p1_affine> points, std::span<const Scalar> factors);

// Whether e(a, b) = e(c, d).
bool PairingsAreEqual(const Point& a, const blst_p2_affine& b, const Point& c,
                      const blst_p2_affine& d);

// Its coefficients, the constant term first.
using Polynomial = std::vector<Scalar>;

// Reverses the bits of an index into `size` things.
size_t Reversed(size_t index, size_t size);

// A polynomial of n coefficients, and its values at `shift` times the n-th roots of unity, in
// bit-reversed order.
std::vector<Scalar> ValuesOf(Polynomial p, const Scalar& shift = 1);
Polynomial PolynomialOf(const std::vector<Scalar>& values, const Scalar& shift = 1);

Scalar ValueAt(const Polynomial& p, const Scalar& x);

// The quotient by X^degree - constant.
Polynomial Quotient(const Polynomial& p, size_t degree, const Scalar& constant);

}  // namespace fk20::reference
