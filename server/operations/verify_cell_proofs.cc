// Extends each blob, and verifies all of its cells. Proving again and comparing bytes would take
// the device's word for "valid", and is slower on a CPU.
#include "kernels/cells.h"
#include "server/operations/verdict_request.h"

namespace fk20 {
namespace {

struct ProvedBlob {
  absl::Cord blob;
  absl::Cord commitment;
  absl::Cord cell_proofs;
};

class VerifyCellProofs final : public VerdictRequest<ProvedBlob> {
  size_t Cost(const ProvedBlob&) const override { return kCostPerBlob; }

  Results Run(const Site& site, Items claims) const override {
    std::vector<ProveItem> blobs;
    for (const ProvedBlob& claim : claims)
      blobs.push_back({.data = claim.blob, .outputs = {.cells = true}});
    FK20_ASSIGN_OR_RETURN(auto extended,
                          site.engine.Prove(blobs, Source::kBlob, cell_size, site.urgency));

    std::vector<CellBatch> batches(claims.size());
    for (size_t i = 0; i < claims.size(); ++i) {
      if (claims[i].commitment.size() != kBytesPerPoint) {
        extended[i] = absl::InvalidArgumentError("the commitment does not have 48 bytes");
      }
      if (!extended[i].ok()) continue;
      // The first half is the caller's own bytes, so no fault can get another blob verified.
      absl::Cord cells = claims[i].blob;
      cells.Append(absl::Cord(std::move(extended[i]->cells)).Subcord(kBytesPerBlob, kBytesPerBlob));
      batches[i] = AllCells(std::string(claims[i].commitment), std::move(cells),
                            claims[i].cell_proofs, cell_size);
    }
    FK20_ASSIGN_OR_RETURN(std::vector<Verdict> verdicts,
                          site.engine.VerifyCells(batches, cell_size, site.urgency));
    for (size_t i = 0; i < claims.size(); ++i) {
      if (!extended[i].ok()) {
        verdicts[i] = {Verdict::Kind::kMalformed, std::string(extended[i].status().message())};
      } else if (verdicts[i].kind != Verdict::Kind::kValid &&
                 !IsExtension(site.referee, std::string(batches[i].cells))) {
        // True proofs of wrong cells are false, and the cells are not the caller's.
        return SelfCheckFailure("the engine extended a blob wrongly");
      }
    }
    return verdicts;
  }
};

DecodedRequest Decode(const absl::Cord& message, const Rules& rules, CallKind) {
  using M = v1::VerifyCellProofsRequest;
  const Bound bound = BlobsBound(rules);
  BytesList blobs{"blobs", bound}, commitments{"commitments", bound}, proofs{"cell_proofs", bound};
  Terms terms;
  FK20_RETURN_IF_ERROR(ReadFields(
      message, "VerifyCellProofsRequest", Into(M::kBlobsFieldNumber, blobs),
      Into(M::kCommitmentsFieldNumber, commitments), Into(M::kCellProofsFieldNumber, proofs),
      Into(M::kFieldElementsPerCellFieldNumber, terms.cell_size),
      Into(M::kPriorityFieldNumber, terms.priority)));
  auto request = std::make_unique<VerifyCellProofs>();
  FK20_RETURN_IF_ERROR(terms.Apply(rules, /*has_cells=*/true, *request));
  FK20_RETURN_IF_ERROR(commitments.CheckOneForEach(blobs));
  FK20_RETURN_IF_ERROR(proofs.CheckOneForEach(blobs));
  for (size_t i = 0; i < blobs.values.size(); ++i) {
    request->items.push_back({blobs.values[i], commitments.values[i], proofs.values[i]});
  }
  return request;
}

}  // namespace

extern constexpr Operation kVerifyCellProofs{"VerifyCellProofs", "verify_cell_proofs",
                                             Operation::Unit::kBlobs, /*gives_verdicts=*/true,
                                             Decode};

}  // namespace fk20
