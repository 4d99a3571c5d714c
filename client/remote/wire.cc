#include "client/remote/wire.h"

#include <array>
#include <numeric>

namespace fk20::client {
namespace {

// In the order of BlobResult's fields.
std::array<size_t, 5> FieldBytes(const CallOptions& options) {
  const Outputs& outputs = options.outputs;
  const size_t cells =
      options.cell_indices.empty() ? CellsPerBlob(options.cell_size) : options.cell_indices.size();
  return {outputs.commitment ? kBytesPerPoint : 0, outputs.commitment ? kBytesPerHash : 0,
          outputs.cell_proofs ? cells * kBytesPerPoint : 0,
          outputs.cells ? cells * BytesPerCell(options.cell_size) : 0,
          outputs.blob_proof ? kBytesPerPoint : 0};
}

v1::Options ToWire(const CallOptions& options) {
  v1::Options wire;
  if (options.outputs.commitment) wire.add_outputs(v1::OUTPUT_COMMITMENT);
  if (options.outputs.cell_proofs) wire.add_outputs(v1::OUTPUT_CELL_PROOFS);
  if (options.outputs.cells) wire.add_outputs(v1::OUTPUT_CELLS);
  if (options.outputs.blob_proof) wire.add_outputs(v1::OUTPUT_BLOB_PROOF);
  wire.mutable_cell_indices()->Add(options.cell_indices.begin(), options.cell_indices.end());
  wire.set_field_elements_per_cell(options.cell_size);
  wire.set_priority(client::ToWire(options.priority));
  return wire;
}

// The generated classes would copy a blob twice, so they serialise only the small fields.
absl::Cord SerializeProve(std::span<const ProveItem> items, Source source,
                          const CallOptions& options) {
  v1::ProveRequest request;
  *request.mutable_options() = ToWire(options);
  if (source == Source::kCoefficients) request.set_basis(v1::BASIS_COEFFICIENTS);
  for (const ProveItem& item : items) {
    if (item.challenge_commitment) request.add_commitments(*item.challenge_commitment);
  }
  FieldWriter message(request.SerializeAsString());
  for (const ProveItem& item : items) {
    message.Message(v1::ProveRequest::kBlobsFieldNumber, item.data);
  }
  return message.Finish();
}

absl::Cord SerializeRecover(std::span<const ProveItem> items, const CallOptions& options) {
  v1::RecoverRequest request;
  *request.mutable_options() = ToWire(options);
  FieldWriter message(request.SerializeAsString());
  for (const ProveItem& item : items) {
    v1::PartialBlob blob;
    blob.mutable_cell_indices()->Add(item.cell_indices.begin(), item.cell_indices.end());
    blob.set_commitment(item.expected_commitment.value_or(""));
    FieldWriter entry(blob.SerializeAsString());
    entry.Message(v1::PartialBlob::kCellsFieldNumber, item.data);
    message.Message(v1::RecoverRequest::kBlobsFieldNumber, entry.Finish());
  }
  return message.Finish();
}

}  // namespace

v1::Priority ToWire(Priority priority) {
  if (priority == Priority::kUrgent) return v1::PRIORITY_URGENT;
  return priority == Priority::kBulk ? v1::PRIORITY_BULK : v1::PRIORITY_UNSPECIFIED;
}

absl::Cord SerializeJob(std::span<const ProveItem> items, Source source,
                        const CallOptions& options) {
  return source == Source::kCells ? SerializeRecover(items, options)
                                  : SerializeProve(items, source, options);
}

absl::Cord SerializeStreamRequest(uint64_t id, Source source, const absl::Cord& job) {
  v1::StreamRequest request;
  request.set_id(id);
  const int field = source == Source::kCells ? v1::StreamRequest::kRecoverFieldNumber
                                             : v1::StreamRequest::kProveFieldNumber;
  return FieldWriter(request.SerializeAsString()).Message(field, job).Finish();
}

void AddItem(const OpenItem& item, FieldWriter& request) {
  request.Message(v1::OpenRequest::kBlobsFieldNumber, item.blob)
      .Message(v1::OpenRequest::kPointsFieldNumber, absl::Cord(item.point));
}

void AddItem(const CellBatch& batch, FieldWriter& request) {
  v1::CellBatch indices;
  indices.mutable_cell_indices()->Add(batch.cell_indices.begin(), batch.cell_indices.end());
  request.Message(v1::VerifyCellsRequest::kBatchesFieldNumber,
                  FieldWriter(indices.SerializeAsString())
                      .Message(v1::CellBatch::kCommitmentsFieldNumber, batch.commitments)
                      .Message(v1::CellBatch::kCellsFieldNumber, batch.cells)
                      .Message(v1::CellBatch::kProofsFieldNumber, batch.proofs)
                      .Finish());
}

void AddItem(const ProvedBlob& blob, FieldWriter& request) {
  using Request = v1::VerifyCellProofsRequest;
  request.Message(Request::kBlobsFieldNumber, blob.blob)
      .Message(Request::kCommitmentsFieldNumber, absl::Cord(blob.commitment))
      .Message(Request::kCellProofsFieldNumber, absl::Cord(blob.cell_proofs));
}

void AddItem(const BlobClaim& claim, FieldWriter& request) {
  request.Message(v1::VerifyBlobsRequest::kBlobsFieldNumber, claim.blob)
      .Message(v1::VerifyBlobsRequest::kCommitmentsFieldNumber, absl::Cord(claim.commitment))
      .Message(v1::VerifyBlobsRequest::kProofsFieldNumber, absl::Cord(claim.proof));
}

void AddItem(const Opening& opening, FieldWriter& request) {
  v1::Opening wire;
  wire.set_commitment(opening.commitment);
  wire.set_point(opening.point);
  wire.set_value(opening.value);
  wire.set_proof(opening.proof);
  request.Message(v1::VerifyOpeningsRequest::kOpeningsFieldNumber, wire.SerializeAsCord());
}

size_t ResultBytes(const CallOptions& options) {
  const std::array<size_t, 5> bytes = FieldBytes(options);
  return std::reduce(bytes.begin(), bytes.end());
}

absl::StatusOr<BlobResult> FromWire(v1::BlobResult& result, const CallOptions& options) {
  const std::array<size_t, 5> bytes = {result.commitment().size(), result.versioned_hash().size(),
                                       result.cell_proofs().size(), result.cells().size(),
                                       result.blob_proof().size()};
  if (bytes != FieldBytes(options)) {
    return absl::InternalError(
        "the service's result does not hold the outputs that were asked for");
  }
  return BlobResult{.commitment = std::move(*result.mutable_commitment()),
                    .versioned_hash = std::move(*result.mutable_versioned_hash()),
                    .cell_proofs = std::move(*result.mutable_cell_proofs()),
                    .cells = std::move(*result.mutable_cells()),
                    .blob_proof = std::move(*result.mutable_blob_proof())};
}

absl::StatusOr<Verdict> FromWire(const v1::Verdict& verdict) {
  switch (verdict.kind()) {
    case v1::Verdict::KIND_VALID:
      return Verdict{Verdict::Kind::kValid, ""};
    case v1::Verdict::KIND_INVALID:
      return Verdict{Verdict::Kind::kInvalid, verdict.reason()};
    case v1::Verdict::KIND_MALFORMED:
      return Verdict{Verdict::Kind::kMalformed, verdict.reason()};
    default:
      return absl::InternalError("the service gave a verdict of no known kind");
  }
}

absl::StatusOr<Opening> FromWire(const v1::Opening& opening) {
  if (opening.commitment().size() != kBytesPerPoint || opening.proof().size() != kBytesPerPoint ||
      opening.point().size() != kBytesPerElement || opening.value().size() != kBytesPerElement) {
    return absl::InternalError("the service gave an opening with fields of the wrong length");
  }
  return Opening{opening.commitment(), opening.point(), opening.value(), opening.proof()};
}

}  // namespace fk20::client
