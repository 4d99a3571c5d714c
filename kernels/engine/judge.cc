#include "kernels/engine/judge.h"

#include <openssl/rand.h>

#include <vector>

#include "absl/strings/str_cat.h"
#include "kernels/engine/inputs.h"
#include "kernels/ntt/roots.h"
#include "kernels/status_macros.h"

namespace fk20 {
namespace {

absl::Status CheckOpening(const Opening& opening, std::optional<Fr>& point) {
  FK20_RETURN_IF_ERROR(CheckSize("the commitment", opening.commitment.size(), kBytesPerPoint));
  FK20_ASSIGN_OR_RETURN(point, ParseElement("the point", opening.point));
  FK20_RETURN_IF_ERROR(ParseElement("the value", opening.value).status());
  return CheckSize("the proof", opening.proof.size(), kBytesPerPoint);
}

Verdict VerdictOn(const Judge::Item& item) {
  if (!item.fault.ok()) return {Verdict::Kind::kMalformed, std::string(item.fault.message())};
  if (!item.holds) return {Verdict::Kind::kInvalid, "the pairing check fails"};
  return {Verdict::Kind::kValid, ""};
}

}  // namespace

absl::Status FillRandomly(std::span<std::byte> bytes) {
  if (RAND_bytes(reinterpret_cast<uint8_t*>(bytes.data()), static_cast<int>(bytes.size())) == 1)
    return absl::OkStatus();
  return absl::UnavailableError("the system's random number generator failed");
}

Fr Judge::Item::Shift(size_t claim) const {
  return point.value_or(Roots()[claims->cell_indices[claim]]);
}

std::string Judge::Item::Name(std::string_view part, size_t claim) const {
  return point ? absl::StrCat("the ", part) : absl::StrCat(part, " ", claim);
}

absl::Status Judge::Item::BlamePoint(std::string_view part, size_t claim, PointFault cause) const {
  return absl::InvalidArgumentError(absl::StrCat(Name(part, claim), " ", Describe(cause)));
}

absl::Status Judge::Item::BlameElement(size_t claim, size_t element) const {
  return absl::InvalidArgumentError(
      absl::StrCat("element ", element, " of ", Name("cell", claim), " is not below the modulus"));
}

Engine::Verdicts Judge::VerifyCells(std::span<const CellBatch> batches, uint32_t cell_size,
                                    Urgency urgency) const {
  std::vector<Item> items;
  for (const CellBatch& batch : batches) {
    items.push_back({.claims = &batch, .fault = CheckCellBatch(batch, cell_size)});
  }
  return Verify(items, cell_size, urgency);
}

Engine::Verdicts Judge::VerifyOpenings(std::span<const absl::StatusOr<Opening>> openings,
                                       Urgency urgency) const {
  std::vector<CellBatch> claims(openings.size());
  std::vector<Item> items(openings.size());
  for (size_t i = 0; i < openings.size(); ++i) {
    items[i].fault =
        openings[i].ok() ? CheckOpening(*openings[i], items[i].point) : openings[i].status();
    if (!items[i].fault.ok()) continue;
    claims[i] = {absl::Cord(openings[i]->commitment),
                 {0},
                 absl::Cord(openings[i]->value),
                 absl::Cord(openings[i]->proof)};
    items[i].claims = &claims[i];
  }
  return Verify(items, 1, urgency);
}

Engine::Verdicts Judge::Verify(std::span<Item> items, uint32_t l, Urgency urgency) const {
  FK20_RETURN_IF_ERROR(Decide(items, l, urgency));
  std::vector<Verdict> verdicts;
  for (const Item& item : items) verdicts.push_back(VerdictOn(item));
  return verdicts;
}

}  // namespace fk20
