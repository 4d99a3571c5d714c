#include "server/operations/verdict_request.h"

namespace fk20 {
namespace {

class VerifyBlobs final : public VerdictRequest<BlobClaim> {
  size_t Cost(const BlobClaim&) const override { return kCostPerBlob; }

  Results Run(const Site& site, Items claims) const override {
    return site.engine.VerifyBlobs(claims, site.urgency);
  }
};

DecodedRequest Decode(const absl::Cord& message, const Rules& rules, CallKind) {
  using M = v1::VerifyBlobsRequest;
  const Bound bound = BlobsBound(rules);
  BytesList blobs{"blobs", bound}, commitments{"commitments", bound}, proofs{"proofs", bound};
  Terms terms;
  FK20_RETURN_IF_ERROR(ReadFields(message, "VerifyBlobsRequest", Into(M::kBlobsFieldNumber, blobs),
                                  Into(M::kCommitmentsFieldNumber, commitments),
                                  Into(M::kProofsFieldNumber, proofs),
                                  Into(M::kPriorityFieldNumber, terms.priority)));
  auto request = std::make_unique<VerifyBlobs>();
  FK20_RETURN_IF_ERROR(terms.Apply(rules, /*has_cells=*/false, *request));
  FK20_RETURN_IF_ERROR(commitments.CheckOneForEach(blobs));
  FK20_RETURN_IF_ERROR(proofs.CheckOneForEach(blobs));
  for (size_t i = 0; i < blobs.values.size(); ++i) {
    request->items.push_back({std::move(blobs.values[i]), std::string(commitments.values[i]),
                              std::string(proofs.values[i])});
  }
  return request;
}

}  // namespace

extern constexpr Operation kVerifyBlobs{"VerifyBlobs", "verify_blobs", Operation::Unit::kBlobs,
                                        /*gives_verdicts=*/true, Decode};

}  // namespace fk20
