#include "server/operations/verdict_request.h"

namespace fk20 {
namespace {

class VerifyOpenings final : public VerdictRequest<Opening> {
  size_t Cost(const Opening&) const override { return 1; }

  Results Run(const Site& site, Items openings) const override {
    return site.engine.VerifyOpenings(openings, site.urgency);
  }
};

absl::Status DecodeOpening(const absl::Cord& message, Opening& opening) {
  using M = v1::Opening;
  return ReadFields(message, "Opening", Into(M::kCommitmentFieldNumber, opening.commitment),
                    Into(M::kPointFieldNumber, opening.point),
                    Into(M::kValueFieldNumber, opening.value),
                    Into(M::kProofFieldNumber, opening.proof));
}

DecodedRequest Decode(const absl::Cord& message, const Rules& rules, CallKind) {
  using M = v1::VerifyOpeningsRequest;
  auto request = std::make_unique<VerifyOpenings>();
  const Bound bound{rules.limits.max_openings_per_request, "max_openings_per_request"};
  const auto opening = [&](FieldReader& reader) {
    if (!bound.Allows(request->size(), "openings", reader)) return;
    reader.Update(DecodeOpening(reader.Bytes(), request->items.emplace_back()));
  };
  Terms terms;
  FK20_RETURN_IF_ERROR(ReadFields(message, "VerifyOpeningsRequest",
                                  Into(M::kOpeningsFieldNumber, opening),
                                  Into(M::kPriorityFieldNumber, terms.priority)));
  FK20_RETURN_IF_ERROR(terms.Apply(rules, /*has_cells=*/false, *request));
  return request;
}

}  // namespace

extern constexpr Operation kVerifyOpenings{"VerifyOpenings", "verify_openings",
                                           Operation::Unit::kOpenings, /*gives_verdicts=*/true,
                                           Decode};

}  // namespace fk20
