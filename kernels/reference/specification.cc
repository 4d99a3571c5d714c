#include "kernels/reference/specification.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace fk20::reference {
namespace {

// In field elements, but for the last.
constexpr size_t kBlob = 4096, kExtendedBlob = 8192, kCell = 64, kCells = 128;

std::string_view Entry(std::string_view list, size_t index, size_t bytes) {
  return list.substr(index * bytes, bytes);
}

std::optional<std::vector<Scalar>> ReadScalars(std::string_view bytes) {
  std::vector<Scalar> scalars;
  for (size_t i = 0; i < bytes.size() / 32; ++i) {
    const std::optional<Scalar> scalar = Scalar::Read(Entry(bytes, i, 32));
    if (!scalar) return std::nullopt;
    scalars.push_back(*scalar);
  }
  return scalars;
}

// A cell lies on its shift h times the 64th roots of unity, which are the roots of X^64 - h^64.
std::vector<Scalar> CosetShifts() {
  const Scalar root = Scalar::RootOfUnity(kExtendedBlob);
  std::vector<Scalar> shifts;
  for (size_t i = 0; i < kCells; ++i) shifts.push_back(root.Power(Reversed(i, kCells)));
  return shifts;
}

}  // namespace

std::optional<Polynomial> ReadBlob(std::string_view blob) {
  const auto values = ReadScalars(blob);
  if (!values) return std::nullopt;
  return PolynomialOf(*values);
}

// With Z zero just on the missing cells, the values of p Z are known everywhere. It is divided by Z
// on a coset where Z has no root.
std::optional<Polynomial> Recover(std::span<const uint64_t> indices, std::string_view cells) {
  const auto given = ReadScalars(cells);
  if (!given) return std::nullopt;
  const std::vector<Scalar> shifts = CosetShifts();
  Polynomial zero(kExtendedBlob);
  zero[0] = 1;
  for (size_t cell = 0; cell < kCells; ++cell) {
    if (std::ranges::count(indices, cell) > 0) continue;
    const Scalar root = shifts[cell].Power(kCell);
    for (size_t i = kCells; i-- > 0;) {
      zero[i * kCell] = (i > 0 ? zero[(i - 1) * kCell] : 0) - root * zero[i * kCell];
    }
  }
  const std::vector<Scalar> zeros = ValuesOf(zero);
  std::vector<Scalar> products(kExtendedBlob);
  for (size_t i = 0; i < given->size(); ++i) {
    const size_t place = indices[i / kCell] * kCell + i % kCell;
    products[place] = (*given)[i] * zeros[place];
  }
  const Scalar shift = 7;
  std::vector<Scalar> values = ValuesOf(PolynomialOf(products), shift);
  const std::vector<Scalar> divisors = ValuesOf(zero, shift);
  for (size_t i = 0; i < kExtendedBlob; ++i) values[i] = values[i] / divisors[i];
  Polynomial p = PolynomialOf(values, shift);
  p.resize(kBlob);

  const std::string all = CellsOf(p);
  for (size_t i = 0; i < indices.size(); ++i) {
    if (Entry(cells, i, 32 * kCell) != Entry(all, indices[i], 32 * kCell)) return std::nullopt;
  }
  return p;
}

std::string CellsOf(Polynomial p) {
  p.resize(kExtendedBlob);
  std::string cells;
  for (const Scalar& value : ValuesOf(std::move(p))) cells += value.Bytes();
  return cells;
}

Scalar Challenge(std::string_view blob, std::string_view commitment) {
  const std::string degree = Scalar(kBlob).Bytes().substr(16);
  return Scalar::Hash(("FSBLOBVERIFY_V1_" + degree).append(blob).append(commitment));
}

std::string Specification::Commit(const Polynomial& p) const { return Combine(g1, p).Bytes(); }

std::string Specification::ProveAt(const Polynomial& p, const Scalar& z) const {
  return Commit(Quotient(p, 1, z));
}

std::string Specification::ProveCells(const Polynomial& p) const {
  std::string proofs;
  for (const Scalar& shift : CosetShifts())
    proofs += Commit(Quotient(p, kCell, shift.Power(kCell)));
  return proofs;
}

// p(τ) - y = q(τ) (τ - z), with z q(τ) taken to the left.
std::optional<bool> Specification::VerifyOpening(std::string_view commitment, std::string_view z,
                                                 std::string_view y, std::string_view proof) const {
  const std::optional<Point> p = Point::Read(commitment), q = Point::Read(proof);
  const std::optional<Scalar> point = Scalar::Read(z), value = Scalar::Read(y);
  if (!p || !q || !point || !value) return std::nullopt;
  return PairingsAreEqual(*p - Point::From(g1[0]) * *value + *q * *point, g2[0], *q, g2[1]);
}

std::optional<bool> Specification::VerifyBlob(std::string_view blob, std::string_view commitment,
                                              std::string_view proof) const {
  const std::optional<Polynomial> p = ReadBlob(blob);
  if (!p) return std::nullopt;
  const Scalar z = Challenge(blob, commitment);
  return VerifyOpening(commitment, z.Bytes(), ValueAt(*p, z).Bytes(), proof);
}

// For one cell, whose values have the polynomial I: p(τ) - I(τ) = q(τ) (τ^64 - h^64). Those
// equations are weighted by the powers of a hash of all the input, and added up.
std::optional<bool> Specification::VerifyCells(std::string_view commitments,
                                               std::span<const uint64_t> indices,
                                               std::string_view cells,
                                               std::string_view proofs) const {
  std::string transcript =
      std::string("RCKZGCBATCH__V1_").append(commitments).append(cells).append(proofs);
  for (const uint64_t index : indices) transcript += Scalar(index).Bytes();
  const Scalar ratio = Scalar::Hash(transcript);
  const std::vector<Scalar> shifts = CosetShifts();

  std::vector<blst_p1_affine> quotients;
  std::vector<Scalar> weights, shifted_weights;
  std::map<std::string_view, Scalar> weight_of_commitment;
  std::map<uint64_t, std::vector<Scalar>> weighted_cells;  // By index.
  Scalar weight = 1;
  for (size_t i = 0; i < indices.size(); ++i, weight = weight * ratio) {
    const std::optional<Point> quotient = Point::Read(Entry(proofs, i, 48));
    const auto values = ReadScalars(Entry(cells, i, 32 * kCell));
    if (!quotient || !values || indices[i] >= kCells) return std::nullopt;
    quotients.push_back(quotient->Affine());
    weights.push_back(weight);
    shifted_weights.push_back(weight * shifts[indices[i]].Power(kCell));
    Scalar& total = weight_of_commitment[Entry(commitments, i, 48)];
    total = total + weight;
    std::vector<Scalar>& sum = weighted_cells.try_emplace(indices[i], kCell).first->second;
    for (size_t j = 0; j < kCell; ++j) sum[j] = sum[j] + weight * (*values)[j];
  }

  Point left = Combine(quotients, shifted_weights);
  for (const auto& [bytes, total] : weight_of_commitment) {
    const std::optional<Point> commitment = Point::Read(bytes);
    if (!commitment) return std::nullopt;
    left = left + *commitment * total;
  }
  Polynomial interpolated(kCell);
  for (const auto& [index, values] : weighted_cells) {
    const Polynomial own = PolynomialOf(values, shifts[index]);
    for (size_t j = 0; j < kCell; ++j) interpolated[j] = interpolated[j] + own[j];
  }
  return PairingsAreEqual(left - Combine(g1, interpolated), g2[0], Combine(quotients, weights),
                          g2[kCell]);
}

}  // namespace fk20::reference
