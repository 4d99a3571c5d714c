// Ties an engine's outputs to its inputs, to catch a device that computes wrongly and reports no
// error. Each check ends in the referee's arithmetic or in a pairing on the host, which wrong
// arithmetic on the device cannot satisfy.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "server/operations/operation.h"

namespace fk20 {

// UNAVAILABLE, as is every failure below.
absl::Status SelfCheckFailure(std::string_view cause);

// Whether the second half of `cells` continues the first.
bool IsExtension(const Referee& referee, std::string_view cells);

// Gathers claims about a batch's outputs, and verifies them together.
class Evidence {
 public:
  // `source` is that of the batch.
  Evidence(const Site& site, Source source, uint32_t cell_size)
      : site_(site), source_(source), cell_size_(cell_size) {}

  // At once: that `cells` are those of the item's polynomial.
  absl::Status CheckCells(std::string_view cells, const ProveItem& item) const;

  // `elements` are in the source's form, or the blob if that is cells. Either every commitment
  // comes with its cell proofs, or none does.
  void AddCommitment(absl::Cord elements, std::string_view commitment,
                     std::string_view cell_proofs = "");
  // These two prove nothing about a blob unless its commitment is added too.
  void AddOpening(const Opening& opening) { openings_.push_back(opening); }
  void AddBlobProof(const absl::Cord& blob, const std::string& commitment,
                    std::string_view challenge_commitment, const std::string& proof);

  absl::Status Verify();

 private:
  // Commitments and proofs are linear in the polynomial. So a random sum of the polynomials has the
  // same sum of their points, and is false if any of them is. This puts it in their place.
  absl::Status MixPolynomials();
  absl::Status VerifyPolynomials();
  absl::Status VerifyOpenings();
  // An opening that lacks its value or its proof, which the engine will supply.
  void Complete(absl::Cord blob, Opening opening);

  const Site& site_;
  const Source source_;
  const uint32_t cell_size_;
  std::vector<ProveItem> polynomials_;
  std::vector<WeightedPoints> points_;  // For each of those: its commitment, and any proofs.
  std::vector<Opening> openings_;
  std::vector<OpenItem> to_open_;
  std::vector<Opening> incomplete_;  // One for each of `to_open_`.
};

}  // namespace fk20
