// Translation between the library's types and the service's messages.
#pragma once

#include <cstddef>
#include <span>

#include "absl/status/statusor.h"
#include "client/client.h"
#include "fk20/v1/kzg_service.pb.h"
#include "proto/field_writer.h"

namespace fk20::client {

v1::Priority ToWire(Priority priority);

// The ProveRequest for the items, or the RecoverRequest if they are cells. It shares their memory.
absl::Cord SerializeJob(std::span<const ProveItem> items, Source source,
                        const CallOptions& options);

// The StreamRequest that carries such a job.
absl::Cord SerializeStreamRequest(uint64_t id, Source source, const absl::Cord& job);

// Each adds an item to the request of its RPC, and shares the item's memory.
void AddItem(const OpenItem& item, FieldWriter& request);
void AddItem(const CellBatch& batch, FieldWriter& request);
void AddItem(const ProvedBlob& blob, FieldWriter& request);
void AddItem(const BlobClaim& claim, FieldWriter& request);
void AddItem(const Opening& opening, FieldWriter& request);

// The payload of one blob's result.
size_t ResultBytes(const CallOptions& options);

// Empties `result`. INTERNAL if its fields do not have the lengths that `options` asks for.
absl::StatusOr<BlobResult> FromWire(v1::BlobResult& result, const CallOptions& options);

// INTERNAL for anything but a definite verdict, or a whole opening.
absl::StatusOr<Verdict> FromWire(const v1::Verdict& verdict);
absl::StatusOr<Opening> FromWire(const v1::Opening& opening);

template <typename Response>
absl::StatusOr<Response> Parse(const absl::Cord& bytes) {
  Response response;
  if (response.ParseFromString(bytes)) return response;
  return absl::InternalError("the service's response is not a valid message");
}

}  // namespace fk20::client
