#include "server/operations/self_check.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "kernels/cells.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20 {
namespace {

using Form = Referee::Form;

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

// The blob's value at the referee's point, if the rest of the cells continue it.
std::optional<std::string> CommonValue(const Referee& referee, std::string_view cells) {
  auto value = referee.Evaluate(cells.substr(0, kBytesPerBlob), Form::kBlob);
  if (value != referee.Evaluate(cells.substr(kBytesPerBlob), Form::kExtension)) value.reset();
  return value;
}

absl::Status CheckCellsOf(const ProveItem& item, Source source, uint32_t cell_size,
                          std::string_view cells, const Referee& referee) {
  const std::optional<std::string> value = CommonValue(referee, cells);
  if (!value) return SelfCheckFailure("the engine's cells are not those of one polynomial");
  const bool matches = source == Source::kBlob ? item.data == cells.substr(0, kBytesPerBlob)
                       : source == Source::kCells
                           ? HoldsGivenCells(cells, item, BytesPerCell(cell_size))
                           : value == referee.Evaluate(std::string(item.data), Form::kCoefficients);
  return matches ? absl::OkStatus() : SelfCheckFailure("the engine's cells do not match its input");
}

}  // namespace

absl::Status SelfCheckFailure(std::string_view cause) {
  return absl::UnavailableError(absl::StrCat("the self-check failed: ", cause));
}

bool IsExtension(const Referee& referee, std::string_view cells) {
  return CommonValue(referee, cells).has_value();
}

absl::Status Evidence::CheckCells(std::string_view cells, const ProveItem& item) const {
  return CheckCellsOf(item, source_, cell_size_, cells, site_.referee);
}

void Evidence::AddCommitment(absl::Cord elements, std::string_view commitment,
                             std::string_view cell_proofs) {
  polynomials_.push_back({.data = std::move(elements), .outputs = {.cells = true}});
  points_.push_back({absl::StrCat(commitment, cell_proofs), RandomWeight()});
}

// Whichever commitment its challenge used, a blob proof opens the true one there.
void Evidence::AddBlobProof(const absl::Cord& blob, const std::string& commitment,
                            std::string_view challenge_commitment, const std::string& proof) {
  Complete(blob, {.commitment = commitment,
                  .point = BlobChallenge(std::string(blob), challenge_commitment),
                  .proof = proof});
}

void Evidence::Complete(absl::Cord blob, Opening opening) {
  to_open_.push_back({std::move(blob), opening.point, /*commit=*/false});
  incomplete_.push_back(std::move(opening));
}

absl::Status Evidence::Verify() {
  if (polynomials_.size() > 1) FK20_RETURN_IF_ERROR(MixPolynomials());
  if (!polynomials_.empty()) FK20_RETURN_IF_ERROR(VerifyPolynomials());
  return VerifyOpenings();
}

absl::Status Evidence::MixPolynomials() {
  absl::StatusOr<std::string> sums = site_.engine.SumPoints(points_, site_.urgency);
  if (absl::IsUnimplemented(sums.status())) return absl::OkStatus();
  if (absl::IsInvalidArgument(sums.status())) {
    return SelfCheckFailure(
        absl::StrCat("the engine made a bad point (", sums.status().message(), ")"));
  }
  FK20_RETURN_IF_ERROR(sums.status());

  Mixture mixture;
  std::string elements;
  for (size_t i = 0; i < polynomials_.size(); ++i) {
    absl::CopyCordToString(polynomials_[i].data, &elements);
    if (!mixture.Add(elements, points_[i].weight))
      return SelfCheckFailure("the engine took an element that is not below the modulus");
  }
  polynomials_.resize(1);
  polynomials_[0].data = mixture.Sum();
  points_ = {{*std::move(sums)}};
  return absl::OkStatus();
}

absl::Status Evidence::VerifyPolynomials() {
  const Referee& referee = site_.referee;
  const Source form = source_ == Source::kCells ? Source::kBlob : source_;
  FK20_ASSIGN_OR_RETURN(auto extended,
                        site_.engine.Prove(polynomials_, form, cell_size_, site_.urgency));
  std::vector<CellBatch> claims;
  for (size_t i = 0; i < extended.size(); ++i) {
    if (!extended[i].ok()) return SelfCheckFailure(extended[i].status().message());
    std::string& cells = extended[i]->cells;
    FK20_RETURN_IF_ERROR(CheckCellsOf(polynomials_[i], form, cell_size_, cells, referee));
    const std::string commitment = points_[i].points.substr(0, kBytesPerPoint);
    const std::string_view proofs = std::string_view(points_[i].points).substr(kBytesPerPoint);
    if (proofs.empty()) {  // The commitment must open to the blob's value at the referee's point.
      cells.resize(kBytesPerBlob);
      const std::string value = referee.Evaluate(cells, Form::kBlob).value_or("?");
      Complete(absl::Cord(std::move(cells)), {commitment, referee.point(), value});
    } else {  // Proofs of all the cells leave room for only one commitment.
      claims.push_back(
          AllCells(commitment, absl::Cord(std::move(cells)), absl::Cord(proofs), cell_size_));
    }
  }
  if (claims.empty()) return absl::OkStatus();
  FK20_ASSIGN_OR_RETURN(const auto verdicts,
                        site_.engine.VerifyCells(claims, cell_size_, site_.urgency));
  for (const Verdict& verdict : verdicts) FK20_RETURN_IF_ERROR(ExpectValid(verdict, "cell proof"));
  return absl::OkStatus();
}

absl::Status Evidence::VerifyOpenings() {
  if (to_open_.empty()) return absl::OkStatus();
  Engine& engine = site_.engine;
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
