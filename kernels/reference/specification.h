// The equations of the Ethereum specification (polynomial-commitments.md of Deneb, and
// polynomial-commitments-sampling.md of Fulu), written for an auditor and not for speed. This
// folder stands on blst alone, and shares no arithmetic with the rest of the core.
//
// Lists are packed, and every size is right. Nothing in place of a result means malformed input.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kernels/reference/algebra.h"

namespace fk20::reference {

std::optional<Polynomial> ReadBlob(std::string_view blob);
// From at least half of the cells, with different indices. They must all be the polynomial's.
std::optional<Polynomial> Recover(std::span<const uint64_t> indices, std::string_view cells);

std::string CellsOf(Polynomial p);
Scalar Challenge(std::string_view blob, std::string_view commitment);

// Any thread may use it.
struct Specification {
  std::string Commit(const Polynomial& p) const;
  std::string ProveAt(const Polynomial& p, const Scalar& z) const;
  // A commitment for each cell, which takes seconds in all.
  std::string ProveCells(const Polynomial& p) const;

  // The first of these allocates nothing.
  std::optional<bool> VerifyOpening(std::string_view commitment, std::string_view z,
                                    std::string_view y, std::string_view proof) const;
  std::optional<bool> VerifyBlob(std::string_view blob, std::string_view commitment,
                                 std::string_view proof) const;
  std::optional<bool> VerifyCells(std::string_view commitments, std::span<const uint64_t> indices,
                                  std::string_view cells, std::string_view proofs) const;

  // The setup: [τ^i] in each group.
  std::span<const blst_p1_affine> g1;
  std::span<const blst_p2_affine> g2;
};

}  // namespace fk20::reference
