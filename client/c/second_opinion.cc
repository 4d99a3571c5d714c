#include "client/c/second_opinion.h"

#include <numeric>
#include <optional>
#include <utility>

namespace fk20::library {

SecondOpinion::SecondOpinion(const reference::Specification& specification, const Job& job)
    : specification_(specification), job_(job), own_(job.verifies() ? Verify() : Compute()) {}

bool SecondOpinion::Agrees(const Result<Answer>& other) const {
  if (!own_.ok() || !other.ok()) return own_.status().code() == other.status().code();
  Answer rest = *other;
  const std::string all_proofs = std::exchange(rest.cell_proofs, "");
  if (rest != *own_) return false;

  std::vector<uint64_t> indices(CELLS_PER_EXT_BLOB);
  std::iota(indices.begin(), indices.end(), 0);
  constexpr size_t kBytes = CELLS_PER_EXT_BLOB * sizeof(KZGProof);
  for (size_t blob = 0; blob < polynomials_.size(); ++blob) {
    const std::vector commitments(indices.size(), specification_.Commit(polynomials_[blob]));
    if (specification_.VerifyCells(Join(commitments, ""), indices,
                                   reference::CellsOf(polynomials_[blob]),
                                   all_proofs.substr(blob * kBytes, kBytes)) != true) {
      return false;
    }
  }
  return true;
}

Result<Answer> SecondOpinion::Own() const {
  FK20_ASSIGN_OR_RETURN(Answer answer, own_);
  for (const auto& p : polynomials_) answer.cell_proofs += specification_.ProveCells(p);
  return answer;
}

Result<Answer> SecondOpinion::Compute() {
  FK20_RETURN_IF_ERROR(BlamePoints());
  Answer answer;
  for (size_t i = 0; i < job_.count; ++i) {
    const std::optional<reference::Polynomial> p =
        job_.operation == FK20_RECOVER ? reference::Recover(job_.indices(), job_.cells_of(i))
                                       : reference::ReadBlob(BytesOf(job_.blobs + i));
    if (!p) return RefuseInconsistent(i);  // Its elements have been screened.
    if (job_.outputs.commitment) answer.commitments += specification_.Commit(*p);
    if (job_.outputs.cells) answer.cells += reference::CellsOf(*p);
    if (job_.outputs.cell_proofs) polynomials_.push_back(*p);
    if (job_.outputs.blob_proof) {
      const auto z = reference::Challenge(BytesOf(job_.blobs + i), BytesOf(job_.commitments + i));
      answer.proofs += specification_.ProveAt(*p, z);
    }
    if (job_.operation == FK20_OPEN) {
      const reference::Scalar z = reference::Scalar::Read(BytesOf(job_.points + i)).value();
      answer.proofs += specification_.ProveAt(*p, z);
      answer.values += reference::ValueAt(*p, z).Bytes();
    }
  }
  return answer;
}

Result<Answer> SecondOpinion::Verify() const {
  std::optional<bool> valid = true;
  if (job_.operation == FK20_VERIFY_CELLS) {
    valid = specification_.VerifyCells(BytesOf(job_.commitments, job_.count), job_.indices(),
                                       BytesOf(job_.cells, job_.count),
                                       BytesOf(job_.proofs, job_.count));
  } else {
    FK20_RETURN_IF_ERROR(BlamePoints());  // A malformed claim outweighs a false one before it.
    for (size_t i = 0; i < job_.count && valid == true; ++i) {
      valid = specification_.VerifyBlob(BytesOf(job_.blobs + i), BytesOf(job_.commitments + i),
                                        BytesOf(job_.proofs + i));
    }
  }
  if (valid) return Answer{.valid = *valid};
  FK20_RETURN_IF_ERROR(BlamePoints());
  return Invalid("the reference code finds the input malformed");
}

Status SecondOpinion::BlamePoints() const {
  for (size_t i = 0; i < job_.count; ++i) {
    for (const auto& [part, points] : {std::pair(Refusal::Argument::kProofs, job_.proofs),
                                       {Refusal::Argument::kCommitments, job_.commitments}}) {
      if (points != nullptr && !reference::Point::Read(BytesOf(points + i))) {
        return RefusePoint(part, i, "is not a point of G1");
      }
    }
  }
  return {};
}

}  // namespace fk20::library
