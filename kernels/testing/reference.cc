#include "kernels/testing/reference.h"

#include <utility>

#include "kernels/curve/blst_interop.h"
#include "kernels/ntt/roots.h"
#include "kernels/spec.h"

namespace fk20::testing {
namespace {

std::vector<Fr> NaturalFft(const std::vector<Fr>& coefficients, const Fr& root) {
  const size_t half = coefficients.size() / 2;
  if (half == 0) return {coefficients[0]};
  std::vector<Fr> even, odd, values(2 * half);
  for (size_t i = 0; i < 2 * half; ++i) (i % 2 == 0 ? even : odd).push_back(coefficients[i]);
  even = NaturalFft(even, root.Square());
  odd = NaturalFft(odd, root.Square());
  Fr x = Fr::One();
  for (size_t i = 0; i < half; ++i, x *= root) {
    values[i] = even[i] + x * odd[i];
    values[half + i] = even[i] - x * odd[i];
  }
  return values;
}

std::vector<Fr> BitReversed(std::span<const Fr> values) {
  std::vector<Fr> result;
  for (size_t i = 0; i < values.size(); ++i)
    result.push_back(values[ReverseBits(i, values.size())]);
  return result;
}

// The polynomial as one in X^l, with the secret in place of the lower powers of X.
Polynomial Blocks(const Polynomial& polynomial, uint32_t l, const Fr& secret) {
  Polynomial blocks;
  for (size_t i = 0; i < polynomial.size(); i += l) {
    blocks.push_back(Evaluate(std::span(polynomial).subspan(i, l), secret));
  }
  return blocks;
}

// Long division by X - shift, with the quotient evaluated at x as it appears.
Fr LinearQuotient(const Polynomial& polynomial, const Fr& shift, const Fr& x) {
  Fr coefficient = Fr::Zero(), value = Fr::Zero();
  for (size_t i = polynomial.size() - 1; i > 0; --i) {
    coefficient = coefficient * shift + polynomial[i];
    value = value * x + coefficient;
  }
  return value;
}

}  // namespace

Fr RootOfUnity(uint32_t order) {
  // r - 1 is 2^32 times this.
  Fr root = Fr::FromInteger(7).Power(Fr::Modulus().Slice<1, 7>());
  for (uint64_t reached = uint64_t{1} << 32; reached > order; reached /= 2) root = root.Square();
  return root;
}

std::vector<Fr> Fft(Polynomial polynomial, uint32_t size) {
  polynomial.resize(size, Fr::Zero());
  return BitReversed(NaturalFft(polynomial, RootOfUnity(size)));
}

Polynomial InverseFft(std::span<const Fr> values) {
  Polynomial polynomial = NaturalFft(BitReversed(values), RootOfUnity(values.size()).Inverse());
  const Fr scale = Fr::FromInteger(values.size()).Inverse();
  for (Fr& coefficient : polynomial) coefficient *= scale;
  return polynomial;
}

Fr Evaluate(std::span<const Fr> polynomial, const Fr& x) {
  Fr value = Fr::Zero();
  for (size_t i = polynomial.size(); i-- > 0;) value = value * x + polynomial[i];
  return value;
}

Affine Lift(const Fr& scalar) {
  blst_p1 point;
  blst_p1_mult(&point, blst_p1_generator(), ToBlst(scalar).b, kScalarBits);
  return FromBlst(point);
}

std::string ElementBytes(std::span<const Fr> scalars) {
  std::string bytes;
  for (const Fr& scalar : scalars) bytes += scalar.ToBytes().bytes();
  return bytes;
}

std::string PointBytes(const Fr& scalar) {
  const blst_p1_affine point = ToBlst(Lift(scalar));
  std::string bytes(kBytesPerPoint, '\0');
  blst_p1_affine_compress(reinterpret_cast<byte*>(bytes.data()), &point);
  return bytes;
}

std::string PointBytes(std::span<const Fr> scalars) {
  std::string bytes;
  for (const Fr& scalar : scalars) bytes += PointBytes(scalar);
  return bytes;
}

std::shared_ptr<const Setup> SetupWithSecret(const Fr& secret) {
  std::vector<blst_p1_affine> g1;
  std::vector<blst_p2_affine> g2;
  for (Fr power = Fr::One(); g1.size() < kElementsPerBlob; power *= secret) {
    g1.push_back(ToBlst(Lift(power)));
    if (g2.size() > kDefaultCellSize) continue;
    blst_p2 point;
    blst_p2_mult(&point, blst_p2_generator(), ToBlst(power).b, kScalarBits);
    blst_p2_to_affine(&g2.emplace_back(), &point);
  }
  return std::make_shared<const Setup>(std::move(g1), std::move(g2));
}

Fr Quotient(const Polynomial& polynomial, uint32_t l, const Fr& shift, const Fr& secret) {
  return LinearQuotient(Blocks(polynomial, l, secret), shift, secret.Power(Limbs<1>{l}));
}

std::vector<Fr> CellProofs(const Polynomial& polynomial, uint32_t l, const Fr& secret) {
  const Polynomial blocks = Blocks(polynomial, l, secret);
  const Fr x = secret.Power(Limbs<1>{l});
  std::vector<Fr> proofs;
  for (const Fr& shift : Fft({Fr::Zero(), Fr::One()}, CellsPerBlob(l))) {
    proofs.push_back(LinearQuotient(blocks, shift, x));
  }
  return proofs;
}

}  // namespace fk20::testing
