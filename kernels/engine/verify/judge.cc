#include "kernels/engine/verify/judge.h"

#include <vector>

#include "kernels/base/hash.h"
#include "kernels/base/status.h"
#include "kernels/base/text.h"
#include "kernels/engine/runtime/inputs.h"
#include "kernels/engine/verify/blob_claim.h"
#include "kernels/ntt/roots.h"

namespace fk20 {
namespace {

constexpr uint32_t kOnlyCell[] = {0};

Status CheckPointSizes(std::string_view commitment, std::string_view proof) {
  FK20_RETURN_IF_ERROR(CheckSize("the commitment", commitment.size(), kBytesPerPoint));
  return CheckSize("the proof", proof.size(), kBytesPerPoint);
}

Status CheckOpening(const Opening& opening, std::optional<Fr>& point) {
  FK20_RETURN_IF_ERROR(CheckPointSizes(opening.commitment, opening.proof));
  FK20_ASSIGN_OR_RETURN(point, ParseElement("the point", opening.point));
  return ParseElement("the value", opening.value).status();
}

}  // namespace

Seed Judge::NewSeed(std::span<const Item> items) {
  if (const std::optional<Seed> seed = Seed::FromSystem()) return *seed;
  std::string transcript, list;
  for (const Item& item : items) {
    if (!item.fault.ok()) continue;
    const CellsView& claims = *item.claims;
    const std::string point = item.point ? item.point->ToBytes().bytes() : "";
    for (const Rope& rope : {claims.commitments, claims.cells, claims.proofs, Rope(point),
                             Rope(BytesOf(claims.cell_indices.data(), item.size()))}) {
      list.resize(rope.size());
      rope.CopyTo(list.data());
      transcript += Sha256({list});
    }
  }
  return Seed::FromTranscript(transcript);
}

Fr Judge::Item::Shift(size_t claim) const {
  return point.value_or(Roots()[claims->cell_indices[claim]]);
}

std::string Judge::Item::Name(std::string_view part, size_t claim) const {
  return point ? Cat("the ", part) : Cat(part, " ", claim);
}

Status Judge::Item::BlamePoint(Refusal::Argument part, size_t claim, PointFault cause) const {
  return Refuse({Refusal::Kind::kPoint, part, claim},
                Name(part == Refusal::Argument::kProofs ? "proof" : "commitment", claim), " ",
                Describe(cause));
}

Status Judge::Item::BlameElement(size_t claim, size_t element) const {
  return Invalid(
      Cat("element ", element, " of ", Name("cell", claim), " is not below the modulus"));
}

Findings Judge::VerifyCells(std::span<const CellsView> batches, uint32_t cell_size,
                            Urgency urgency) const {
  std::vector<Item> items;
  for (const CellsView& batch : batches) {
    items.push_back({.claims = &batch, .fault = CheckCellBatch(batch, cell_size)});
  }
  return Verify(items, cell_size, urgency, Scope::kEach);
}

Findings Judge::VerifyBlobs(std::span<const BlobView> blobs, Urgency urgency, Scope scope) const {
  std::vector<Fr::Bytes> values(blobs.size());
  std::vector<CellsView> claims(blobs.size());
  std::vector<Item> items(blobs.size());
  for (size_t i = 0; i < blobs.size(); ++i) {
    const auto evaluate = [this, &blob = blobs[i], &value = values[i]](Item& item) -> Status {
      FK20_ASSIGN_OR_RETURN(const BlobEvaluation found, EvaluateAtChallenge(blob, code_));
      item.point = found.point;
      value = found.value.ToBytes();
      return {};
    };
    claims[i] = {blobs[i].commitment, kOnlyCell, BytesOf(&values[i]), blobs[i].proof};
    items[i] = {.claims = &claims[i],
                .point = Fr::Zero(),
                .evaluate = evaluate,
                .fault = CheckSize("the blob", blobs[i].blob.size(), kBytesPerBlob)};
    items[i].fault.Update(CheckPointSizes(blobs[i].commitment, blobs[i].proof));
  }
  return Verify(items, 1, urgency, scope);
}

Findings Judge::VerifyOpenings(std::span<const Opening> openings, Urgency urgency) const {
  std::vector<CellsView> claims(openings.size());
  std::vector<Item> items(openings.size());
  for (size_t i = 0; i < openings.size(); ++i) {
    claims[i] = {openings[i].commitment, kOnlyCell, openings[i].value, openings[i].proof};
    items[i].claims = &claims[i];
    items[i].fault = CheckOpening(openings[i], items[i].point);
  }
  return Verify(items, 1, urgency, Scope::kEach);
}

Findings Judge::Verify(std::span<Item> items, uint32_t l, Urgency urgency, Scope scope) const {
  FK20_RETURN_IF_ERROR(Decide(items, l, urgency, scope));
  std::vector<Result<bool>> findings;
  for (Item& item : items) {
    findings.push_back(item.fault.ok() ? Result<bool>(item.holds) : std::move(item.fault));
  }
  return findings;
}

}  // namespace fk20
