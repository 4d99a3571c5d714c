// The BlobsBundle of the builder API in SSZ: three offsets of four bytes, then the commitments, the
// proofs and the blobs. Since Fulu the proofs are cell proofs.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/formats/input.h"
#include "client/formats/record.h"

namespace fk20::formats {

// True if `head` begins with offsets that a bundle could have.
bool LooksLikeSszBundle(std::string_view head);

// Takes all of `input`.
absl::StatusOr<Bundle> ReadSszBundle(Input& input);

// The lists are packed.
std::string WriteSszBundle(std::string_view commitments, std::string_view proofs,
                           std::string_view blobs);

}  // namespace fk20::formats
