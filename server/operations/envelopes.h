// The messages around the operations: unary responses, a stream's jobs and responses, and GetInfo.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "server/operations/operation.h"

namespace fk20 {

// The response of every operation is a list of answers.
absl::Cord EncodeUnaryResponse(std::span<absl::Cord> answers);

struct StreamJobRequest {
  uint64_t id = 0;
  DecodedRequest request;  // A job with no blobs is an error.
};

StreamJobRequest DecodeStreamJob(const absl::Cord& message, const Rules& rules);
absl::Cord EncodeStreamResponse(uint64_t id, size_t index, Answer answer);
absl::Cord EncodeJobError(uint64_t id, const absl::Status& error);

absl::Status DecodeInfoRequest(const absl::Cord& message);
absl::Cord EncodeInfo(std::span<const EngineInfo> engines, std::string_view setup_digest,
                      const Limits& limits);

}  // namespace fk20
