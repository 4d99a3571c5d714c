#pragma once

#include "absl/status/statusor.h"
#include "kernels/engine.h"

namespace fk20 {

// The opening that a claim amounts to: its challenge, and the blob's value there. The host works
// that out, since no pairing would catch a wrong value. INVALID_ARGUMENT means that the blob is
// malformed.
absl::StatusOr<Opening> ToOpening(const BlobClaim& claim);

}  // namespace fk20
