#include "kernels/engine/self_test.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/base/hash.h"
#include "kernels/engine/verify/blob_claim.h"

namespace fk20 {
namespace {

// SHA-256 of the known blob's commitment and cell proofs, as c-kzg-4844 computes them.
constexpr std::string_view kMainnetAnswer =
    "0a845a676cd3d1a33e78cafeb5df9dc83974f5a8bf5b4c821929bda937fcfc77";

class Examination {
 public:
  Examination(const Prover& prover, const Judge& judge) : prover_(prover), judge_(judge) {
    // Element i is SHA-256 of i in decimal, with its first byte cleared.
    for (uint32_t i = 0; i < kElementsPerBlob; ++i)
      blob_ += Sha256({Cat(i)}).replace(0, 1, 1, '\0');
    std::iota(indices_.begin(), indices_.end(), 0);
  }

  Status Run(const TrustedSetup& setup) const {
    FK20_ASSIGN_OR_RETURN(const ProveResult proved, Prove());
    if (size_ == kDefaultCellSize && setup.is_mainnet()) {
      const std::string answer = Sha256({proved.commitment, proved.cell_proofs});
      FK20_RETURN_IF_ERROR(
          Expect(ToHex(answer) == kMainnetAnswer, "the proofs differ from the known ones"));
    }
    FK20_RETURN_IF_ERROR(RecoverAndOpen(proved));
    return VerifyCells(proved);
  }

 private:
  static constexpr Urgency kNormal = Urgency::kNormal;

  Status Expect(bool holds, std::string_view otherwise) const {
    if (holds) return {};
    return Error(Code::kInternal, "the self-test failed at cell size ", size_, ": ", otherwise);
  }

  Result<ProveResult> Prove() const {
    const std::vector<ProveView> items(
        prover_.resident().shape.warp,
        {.data = blob_, .outputs = {.commitment = true, .cell_proofs = true, .cells = true}});
    FK20_ASSIGN_OR_RETURN(auto results, prover_.Prove(items, Source::kBlob, kNormal));
    if (items.size() > 1) {
      FK20_ASSIGN_OR_RETURN(const auto alone,
                            prover_.Prove({items.data(), 1}, Source::kBlob, Urgency::kUrgent));
      results.push_back(alone[0]);
    }
    const Result<ProveResult>& first = results[0];
    FK20_RETURN_IF_ERROR(Expect(first.ok(), first.status().message()));
    FK20_RETURN_IF_ERROR(Expect(first->cells.starts_with(blob_), "the cells are wrong"));
    const bool agree = std::ranges::all_of(results, [&](const auto& other) {
      return other.ok() && other->commitment == first->commitment &&
             other->cell_proofs == first->cell_proofs && other->cells == first->cells;
    });
    FK20_RETURN_IF_ERROR(Expect(agree, "equal blobs got different results"));
    return first;
  }

  // From the second half of the cells, which holds none of the blob's own elements. With the
  // commitment given, stage 4 goes without it.
  Status RecoverAndOpen(const ProveResult& proved) const {
    const ProveView half{.data = std::string_view(proved.cells).substr(kBytesPerBlob),
                         .cell_indices = std::span(indices_).last(indices_.size() / 2),
                         .outputs = {.cell_proofs = true, .cells = true, .blob_proof = true},
                         .challenge_commitment = proved.commitment};
    FK20_ASSIGN_OR_RETURN(const auto recovered, prover_.Prove({&half, 1}, Source::kCells, kNormal));
    FK20_RETURN_IF_ERROR(Expect(recovered[0].ok() && recovered[0]->cells == proved.cells &&
                                    recovered[0]->cell_proofs == proved.cell_proofs,
                                "recovery is wrong"));

    const BlobView claim{blob_, proved.commitment, recovered[0]->blob_proof};
    FK20_ASSIGN_OR_RETURN(const auto holds, judge_.VerifyBlobs({&claim, 1}, kNormal));
    FK20_RETURN_IF_ERROR(Expect(holds[0].ok() && *holds[0], "the blob proof does not verify"));

    // A blob proof is the opening at its challenge.
    FK20_ASSIGN_OR_RETURN(const BlobEvaluation truth, EvaluateAtChallenge(claim, ScalarCode()));
    const Fr::Bytes point = truth.point.ToBytes();
    const OpenView item{blob_, BytesOf(&point)};
    FK20_ASSIGN_OR_RETURN(const auto opened, prover_.Open({&item, 1}, kNormal));
    return Expect(opened[0].ok() && opened[0]->commitment == claim.commitment &&
                      opened[0]->value == truth.value.ToBytes().bytes() &&
                      opened[0]->proof == claim.proof,
                  "an opening is wrong");
  }

  Status VerifyCells(const ProveResult& proved) const {
    const std::vector<std::string_view> commitments(indices_.size(), proved.commitment);
    const CellsView all_and_misplaced[] = {
        {Rope(commitments), indices_, proved.cells, proved.cell_proofs},
        {proved.commitment, std::span(indices_).subspan(1, 1),
         std::string_view(proved.cells).substr(0, BytesPerCell(size_)),
         std::string_view(proved.cell_proofs).substr(0, kBytesPerPoint)}};
    FK20_ASSIGN_OR_RETURN(const auto holds, judge_.VerifyCells(all_and_misplaced, size_, kNormal));
    FK20_RETURN_IF_ERROR(Expect(holds[0].ok() && *holds[0], "the proofs do not verify"));
    return Expect(holds[1].ok() && !*holds[1], "a false proof verifies");
  }

  const Prover& prover_;
  const Judge& judge_;
  const uint32_t size_ = prover_.resident().geometry.l;
  std::string blob_;
  std::vector<uint32_t> indices_ = std::vector<uint32_t>(CellsPerBlob(size_));
};

}  // namespace

Status SelfTest(const Prover& prover, const Judge& judge, const TrustedSetup& setup) {
  return Examination(prover, judge).Run(setup);
}

}  // namespace fk20
