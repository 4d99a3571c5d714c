// Translation between the library's types and the service's messages.
#pragma once

#include <cstddef>
#include <span>

#include "absl/status/statusor.h"
#include "client/client.h"
#include "fk20/v1/kzg_service.pb.h"

namespace fk20::client {

v1::Priority ToWire(Priority priority);

// The ProveRequest for the items, or the RecoverRequest if they are cells. It shares their memory.
absl::Cord SerializeJob(std::span<const ProveItem> items, Source source,
                        const CallOptions& options);

// The StreamRequest that carries such a job.
absl::Cord SerializeStreamRequest(uint64_t id, Source source, const absl::Cord& job);

// The payload of one blob's result.
size_t ResultBytes(const CallOptions& options);

// Empties `result`. INTERNAL if its fields do not have the lengths that `options` asks for.
absl::StatusOr<BlobResult> FromWire(v1::BlobResult& result, const CallOptions& options);

template <typename Response>
absl::StatusOr<Response> Parse(const std::string& bytes) {
  Response response;
  if (response.ParseFromString(bytes)) return response;
  return absl::InternalError("the service's response is not a valid message");
}

}  // namespace fk20::client
