#include "server/operations/blob_request.h"

namespace fk20 {
namespace {

absl::Status DecodePartialBlob(const absl::Cord& message, ProveItem& item) {
  using M = v1::PartialBlob;
  const auto indices = [&](FieldReader& reader) { ReadCellIndices(reader, item.cell_indices); };
  std::string commitment;
  FK20_RETURN_IF_ERROR(ReadFields(message, "PartialBlob", Into(M::kCellIndicesFieldNumber, indices),
                                  Into(M::kCellsFieldNumber, item.data),
                                  Into(M::kCommitmentFieldNumber, commitment)));
  if (!commitment.empty()) item.expected_commitment = std::move(commitment);
  return absl::OkStatus();
}

DecodedRequest Decode(const absl::Cord& message, const Rules& rules, CallKind) {
  using M = v1::RecoverRequest;
  auto request = std::make_unique<BlobRequest>();
  const auto blob = [&](FieldReader& reader) {
    if (!BlobsBound(rules).Allows(request->size(), "blobs", reader)) return;
    reader.Update(DecodePartialBlob(reader.Bytes(), request->items.emplace_back()));
  };
  const auto options = [&](FieldReader& reader) { request->ReadOptions(reader); };
  FK20_RETURN_IF_ERROR(ReadFields(message, "RecoverRequest", Into(M::kBlobsFieldNumber, blob),
                                  Into(M::kOptionsFieldNumber, options)));
  FK20_RETURN_IF_ERROR(
      request->Complete(rules, Source::kCells, {.cell_proofs = true, .cells = true}));
  return request;
}

}  // namespace

extern constexpr Operation kRecover{"Recover", "recover", Operation::Unit::kBlobs,
                                    /*gives_verdicts=*/false, Decode};

}  // namespace fk20
