#include "server/operations/self_check.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "kernels/cells.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20 {
namespace {

using Form = Referee::Form;

// A cord that borrows its bytes.
absl::Cord View(std::string_view bytes) {
  return absl::MakeCordFromExternal(bytes, [] {});
}

absl::Status ExpectValid(const Verdict& verdict, std::string_view what) {
  if (verdict.kind == Verdict::Kind::kValid) return absl::OkStatus();
  return SelfCheckFailure(
      absl::StrCat("the engine made a false ", what, " (", verdict.reason, ")"));
}

bool HoldsGivenCells(std::string_view cells, const ProveItem& item, size_t width) {
  for (size_t i = 0; i < item.cell_indices.size(); ++i) {
    if (item.data.Subcord(i * width, width) != cells.substr(item.cell_indices[i] * width, width))
      return false;
  }
  return true;
}

}  // namespace

absl::Status SelfCheckFailure(std::string_view cause) {
  return absl::UnavailableError(absl::StrCat("the self-check failed: ", cause));
}

absl::Status Evidence::CheckCells(std::string_view cells, const ProveItem& item,
                                  Source source) const {
  const Referee& referee = site_.referee;
  const std::string_view blob = cells.substr(0, kBytesPerBlob);
  const std::optional<std::string> value = referee.Evaluate(blob, Form::kBlob);
  if (!value || value != referee.Evaluate(cells.substr(blob.size()), Form::kExtension)) {
    return SelfCheckFailure("the engine's cells are not those of one polynomial");
  }
  const bool matches = source == Source::kBlob ? item.data == blob
                       : source == Source::kCells
                           ? HoldsGivenCells(cells, item, BytesPerCell(cell_size_))
                           : value == referee.Evaluate(std::string(item.data), Form::kCoefficients);
  return matches ? absl::OkStatus() : SelfCheckFailure("the engine's cells do not match its input");
}

// The commitment must open to the blob's value at the referee's point.
void Evidence::AddCommitment(std::string_view blob, const std::string& commitment) {
  const std::string value = site_.referee.Evaluate(blob, Form::kBlob).value_or("?");
  Complete(blob, {.commitment = commitment, .point = site_.referee.point(), .value = value});
}

void Evidence::AddCellProofs(std::string_view commitment, std::string_view cells,
                             std::string_view proofs) {
  cells_.push_back(AllCells(commitment, View(cells), View(proofs), cell_size_));
}

// Whichever commitment its challenge used, a blob proof opens the true one there.
void Evidence::AddBlobProof(std::string_view blob, const std::string& commitment,
                            std::string_view challenge_commitment, const std::string& proof) {
  Complete(blob, {.commitment = commitment,
                  .point = BlobChallenge(blob, challenge_commitment),
                  .proof = proof});
}

void Evidence::Complete(std::string_view blob, Opening opening) {
  to_open_.push_back({View(blob), opening.point});
  incomplete_.push_back(std::move(opening));
}

absl::Status Evidence::Verify() {
  Engine& engine = site_.engine;
  if (!cells_.empty()) {
    FK20_ASSIGN_OR_RETURN(const auto verdicts,
                          engine.VerifyCells(cells_, cell_size_, site_.urgency));
    for (const Verdict& verdict : verdicts)
      FK20_RETURN_IF_ERROR(ExpectValid(verdict, "cell proof"));
  }
  if (to_open_.empty()) return absl::OkStatus();

  std::vector<std::string_view> kinds(openings_.size(), "opening");
  FK20_ASSIGN_OR_RETURN(const auto opened, engine.Open(to_open_, site_.urgency));
  for (size_t i = 0; i < opened.size(); ++i) {
    if (!opened[i].ok()) return SelfCheckFailure(opened[i].status().message());
    Opening& opening = openings_.emplace_back(incomplete_[i]);
    kinds.push_back(opening.value.empty() ? "blob proof" : "commitment");
    if (opening.value.empty()) {
      opening.value = opened[i]->value;
    } else {
      opening.proof = opened[i]->proof;
    }
  }
  FK20_ASSIGN_OR_RETURN(const auto verdicts, engine.VerifyOpenings(openings_, site_.urgency));
  for (size_t i = 0; i < verdicts.size(); ++i)
    FK20_RETURN_IF_ERROR(ExpectValid(verdicts[i], kinds[i]));
  return absl::OkStatus();
}

}  // namespace fk20
