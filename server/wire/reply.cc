#include "server/wire/reply.h"

#include <algorithm>
#include <string>
#include <utility>

#include "fk20/v1/kzg_service.pb.h"
#include "fk20_version.h"
#include "kernels/hash.h"
#include "proto/field_writer.h"
#include "proto/packed.h"

namespace fk20 {
namespace {

constexpr size_t kBytesPerHash = 32;

absl::Cord EncodeError(const absl::Status& error) {
  return FieldWriter()
      .Number(v1::Error::kCodeFieldNumber, error.raw_code())
      .Bytes(v1::Error::kMessageFieldNumber, std::string(error.message()))
      .Finish();
}

}  // namespace

absl::Cord EncodeAnswer(ProveResult result, const Request& request) {
  using M = v1::BlobResult;
  FieldWriter writer;
  if (request.outputs.commitment) {
    writer.Bytes(M::kCommitmentFieldNumber, result.commitment)
        .Bytes(M::kVersionedHashFieldNumber, VersionedHash(result.commitment));
  }
  if (request.outputs.cell_proofs) {
    writer.Bytes(M::kCellProofsFieldNumber,
                 Select(std::move(result.cell_proofs), kBytesPerPoint, request.cell_indices));
  }
  if (request.outputs.cells) {
    writer.Bytes(
        M::kCellsFieldNumber,
        Select(std::move(result.cells), BytesPerCell(request.cell_size), request.cell_indices));
  }
  if (request.outputs.blob_proof) {
    writer.Bytes(M::kBlobProofFieldNumber, std::move(result.blob_proof));
  }
  return writer.Finish();
}

absl::Cord EncodeAnswer(Opening opening) {
  using M = v1::Opening;
  return FieldWriter()
      .Bytes(M::kCommitmentFieldNumber, std::move(opening.commitment))
      .Bytes(M::kPointFieldNumber, std::move(opening.point))
      .Bytes(M::kValueFieldNumber, std::move(opening.value))
      .Bytes(M::kProofFieldNumber, std::move(opening.proof))
      .Finish();
}

absl::Cord EncodeAnswer(Verdict verdict) {
  using M = v1::Verdict;
  const M::Kind kind = verdict.kind == Verdict::Kind::kValid     ? M::KIND_VALID
                       : verdict.kind == Verdict::Kind::kInvalid ? M::KIND_INVALID
                                                                 : M::KIND_MALFORMED;
  return FieldWriter()
      .Number(M::kKindFieldNumber, kind)
      .Bytes(M::kReasonFieldNumber, std::move(verdict.reason))
      .Finish();
}

absl::Cord EncodeUnaryResponse(std::span<absl::Cord> answers) {
  FieldWriter writer;
  for (absl::Cord& answer : answers) {
    writer.Message(v1::ProveResponse::kResultsFieldNumber, std::move(answer));
  }
  return writer.Finish();
}

absl::Cord EncodeStreamResponse(uint64_t id, size_t index, Answer answer) {
  using M = v1::StreamResponse;
  FieldWriter writer;
  writer.Number(M::kIdFieldNumber, id).Number(M::kIndexFieldNumber, index);
  if (answer.ok()) return writer.Message(M::kResultFieldNumber, *std::move(answer)).Finish();
  return writer.Message(M::kErrorFieldNumber, EncodeError(answer.status())).Finish();
}

absl::Cord EncodeJobError(uint64_t id, const absl::Status& error) {
  using M = v1::StreamResponse;
  return FieldWriter()
      .Number(M::kIdFieldNumber, id)
      .Message(M::kJobErrorFieldNumber, EncodeError(error))
      .Finish();
}

absl::Cord EncodeInfo(std::span<const EngineInfo> engines, std::string_view setup_digest,
                      const Limits& limits) {
  v1::GetInfoResponse info;
  info.set_version(kVersion);
  info.set_engine(engines.front().kind);
  for (const EngineInfo& engine : engines) info.add_devices(engine.device);
  info.set_setup_digest(setup_digest);
  for (const uint32_t size : engines.front().cell_sizes) info.add_field_elements_per_cell(size);
  info.set_max_blobs_per_request(limits.max_blobs_per_request);
  info.set_max_cells_per_request(limits.max_cells_per_request);
  info.set_max_openings_per_request(limits.max_openings_per_request);
  info.set_max_response_bytes(limits.max_response_bytes);
  info.set_min_ping_interval_ms(kMinPingIntervalMs);
  return info.SerializeAsCord();
}

size_t BlobResultBytes(const Request& request) {
  const auto* items = std::get_if<std::vector<ProveItem>>(&request.items);
  if (items == nullptr) return 0;

  constexpr size_t kFraming = 18;  // Six tags, three lengths of one byte and three of three.
  const size_t cells =
      request.cell_indices.empty() ? CellsPerBlob(request.cell_size) : request.cell_indices.size();
  size_t each = kFraming;
  if (request.outputs.commitment) each += kBytesPerPoint + kBytesPerHash;
  if (request.outputs.cell_proofs) each += cells * kBytesPerPoint;
  if (request.outputs.cells) each += cells * BytesPerCell(request.cell_size);
  if (request.outputs.blob_proof) each += kBytesPerPoint;
  // Less than a blob's worth of input can only get an error.
  return each * std::ranges::count_if(*items, [](const ProveItem& item) {
           return item.data.size() >= kBytesPerBlob;
         });
}

}  // namespace fk20
