// Gossip and the consensus tests use raw snappy. Requests and archives use its frames.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "client/formats/input.h"

namespace fk20::formats {

inline constexpr std::string_view kSnappyFramesMagic("\xff\x06\0\0sNaPpY", 10);

// It cannot be read as a stream. Gossip allows 10 MiB.
inline constexpr size_t kMaxRawSnappyBytes = 32 << 20;

// The content of `packed`, which must outlive it.
Input ReadSnappyFrames(Input& packed);

// The same. If `packed` is not valid: nothing, or an input that fails if it is `said_to_be_snappy`.
std::optional<Input> ReadRawSnappy(Input& packed, bool said_to_be_snappy);

}  // namespace fk20::formats
