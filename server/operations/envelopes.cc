#include "server/operations/envelopes.h"

#include <string>
#include <utility>

#include "fk20/v1/kzg_service.pb.h"
#include "fk20_version.h"
#include "kernels/status_macros.h"
#include "proto/field_writer.h"
#include "server/wire/fields.h"

namespace fk20 {
namespace {

absl::Cord EncodeError(const absl::Status& error) {
  return FieldWriter()
      .Number(v1::Error::kCodeFieldNumber, error.raw_code())
      .Bytes(v1::Error::kMessageFieldNumber, std::string(error.message()))
      .Finish();
}

// Whatever else is wrong with a job, its error should carry its id.
uint64_t FindId(const absl::Cord& message) {
  uint64_t id = 0;
  for (FieldReader reader(message, "StreamRequest"); reader.Next();) {
    if (reader.field() == v1::StreamRequest::kIdFieldNumber && reader.HoldsNumber()) {
      id = reader.Uint64();
    } else {
      reader.Skip();
    }
  }
  return id;
}

// Protobuf merges the pieces of a message, which is what joining their bytes does, if each is
// whole.
void AppendPiece(FieldReader& reader, absl::Cord& message) {
  const absl::Cord piece = reader.Bytes();
  FieldReader fields(piece, "a job");
  while (fields.Next()) fields.Skip();
  reader.Update(fields.status());
  message.Append(piece);
}

DecodedRequest DecodeJob(const absl::Cord& message, const Rules& rules) {
  using M = v1::StreamRequest;
  const Operation* operation = nullptr;
  absl::Cord job;
  const auto id = [](FieldReader& reader) { reader.Uint64(); };
  const auto piece = [&](FieldReader& reader) {
    const Operation* named = reader.field() == M::kProveFieldNumber ? &kProve : &kRecover;
    if (operation != nullptr && operation != named)
      reader.Refuse("StreamRequest holds more than one job");
    operation = named;
    AppendPiece(reader, job);
  };
  FK20_RETURN_IF_ERROR(ReadFields(message, "StreamRequest", Into(M::kIdFieldNumber, id),
                                  Into(M::kProveFieldNumber, piece),
                                  Into(M::kRecoverFieldNumber, piece)));
  if (operation == nullptr)
    return absl::InvalidArgumentError("StreamRequest holds neither prove nor recover");
  DecodedRequest request = operation->Decode(job, rules, CallKind::kStream);
  if (request.ok() && (*request)->size() == 0)
    return absl::InvalidArgumentError("the job has no blobs");
  return request;
}

}  // namespace

StreamJobRequest DecodeStreamJob(const absl::Cord& message, const Rules& rules) {
  return {FindId(message), DecodeJob(message, rules)};
}

absl::Status DecodeInfoRequest(const absl::Cord& message) {
  return ReadFields(message, "GetInfoRequest");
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

}  // namespace fk20
