// From an engine's results to a reply's bytes. Cells and proofs are moved, never copied.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "kernels/engine.h"
#include "server/limits.h"
#include "server/wire/request.h"

namespace fk20 {

// One item's serialised BlobResult, Opening or Verdict; or why the item is bad.
using Answer = absl::StatusOr<absl::Cord>;

// Keeps the outputs and the cells that `request` asks for.
absl::Cord EncodeAnswer(ProveResult result, const Request& request);
absl::Cord EncodeAnswer(Opening opening);
absl::Cord EncodeAnswer(Verdict verdict);

// The response of any unary method but GetInfo: each is a list of answers.
absl::Cord EncodeUnaryResponse(std::span<absl::Cord> answers);

absl::Cord EncodeStreamResponse(uint64_t id, size_t index, Answer answer);
absl::Cord EncodeJobError(uint64_t id, const absl::Status& error);

absl::Cord EncodeInfo(std::span<const EngineInfo> engines, std::string_view setup_digest,
                      const Limits& limits);

// A tight upper bound on the bytes of the BlobResults that `request` will get; 0 for other methods.
size_t BlobResultBytes(const Request& request);

}  // namespace fk20
