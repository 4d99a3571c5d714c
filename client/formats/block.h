// The slot and the commitments of a beacon block, of any fork up to Gloas.
#pragma once

#include <cstddef>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/formats/item.h"

namespace fk20::formats {

// Gossip allows 10 MiB, which is twice as much in JSON.
inline constexpr size_t kMaxBlockBytes = 32 << 20;

// Signed or not, blinded or not, in the mainnet preset or the minimal one.
absl::StatusOr<Commitments> ReadSszBlock(std::string_view bytes);

// The Beacon API's reply.
absl::StatusOr<Commitments> ReadJsonBlock(std::string_view text);

}  // namespace fk20::formats
