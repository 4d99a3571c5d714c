#include "server/operations/blob_request.h"

namespace fk20 {
namespace {

DecodedRequest Decode(const absl::Cord& message, const Rules& rules, CallKind kind) {
  using M = v1::ProveRequest;
  auto request = std::make_unique<BlobRequest>();
  BytesList blobs{"blobs", BlobsBound(rules)}, commitments{"commitments", BlobsBound(rules)};
  const auto options = [&](FieldReader& reader) { request->ReadOptions(reader); };
  uint32_t basis = 0;
  FK20_RETURN_IF_ERROR(ReadFields(message, "ProveRequest", Into(M::kBlobsFieldNumber, blobs),
                                  Into(M::kOptionsFieldNumber, options),
                                  Into(M::kBasisFieldNumber, basis),
                                  Into(M::kCommitmentsFieldNumber, commitments)));
  if (!v1::Basis_IsValid(static_cast<int>(basis))) return UnknownEnum("Basis", basis);
  if (!commitments.values.empty()) FK20_RETURN_IF_ERROR(commitments.CheckOneForEach(blobs));

  for (size_t i = 0; i < blobs.values.size(); ++i) {
    ProveItem& item = request->items.emplace_back(blobs.values[i]);
    if (!commitments.values.empty()) item.challenge_commitment.emplace(commitments.values[i]);
  }
  const Source source = basis == v1::BASIS_COEFFICIENTS ? Source::kCoefficients : Source::kBlob;
  FK20_RETURN_IF_ERROR(request->Complete(rules, source, {.commitment = true, .cell_proofs = true}));
  if (kind == CallKind::kUnary) FK20_RETURN_IF_ERROR(CheckBlobSizes(blobs));
  return request;
}

}  // namespace

extern constexpr Operation kProve{"Prove", "prove", Operation::Unit::kBlobs,
                                  /*gives_verdicts=*/false, Decode};

}  // namespace fk20
