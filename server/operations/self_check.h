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

// Gathers claims about a batch's outputs, and verifies them together. It keeps views of their
// bytes.
class Evidence {
 public:
  Evidence(const Site& site, uint32_t cell_size) : site_(site), cell_size_(cell_size) {}

  // At once: that `cells` are those of the item's polynomial.
  absl::Status CheckCells(std::string_view cells, const ProveItem& item, Source source) const;

  void AddCommitment(std::string_view blob, const std::string& commitment);
  void AddCellProofs(std::string_view commitment, std::string_view cells, std::string_view proofs);
  // These two prove nothing about a blob unless its commitment is added too.
  void AddOpening(const Opening& opening) { openings_.push_back(opening); }
  void AddBlobProof(std::string_view blob, const std::string& commitment,
                    std::string_view challenge_commitment, const std::string& proof);

  absl::Status Verify();

 private:
  // An opening that lacks its value or its proof, which the engine will supply.
  void Complete(std::string_view blob, Opening opening);

  const Site& site_;
  const uint32_t cell_size_;
  std::vector<CellBatch> cells_;
  std::vector<Opening> openings_;
  std::vector<OpenItem> to_open_;
  std::vector<Opening> incomplete_;  // One for each of `to_open_`.
};

}  // namespace fk20
