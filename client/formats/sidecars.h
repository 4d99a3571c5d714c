// BlobSidecars in SSZ, back to back, as the Beacon API serves them and some nodes store them. Each
// is an index, the blob, its commitment and proof, the block's header and a Merkle branch.
#pragma once

#include "absl/status/status.h"
#include "client/formats/input.h"
#include "client/formats/item.h"

namespace fk20::formats {

// Raw blobs may begin just as a sidecar does, so this looks past the first blob.
bool LooksLikeSszSidecars(Input& input);

// Takes all of `input`.
absl::Status ReadSszSidecars(Input& input, bool with_claims, const ItemSink& sink);

}  // namespace fk20::formats
