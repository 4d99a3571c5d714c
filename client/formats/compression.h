// Undoes gzip, zstd, xz and snappy, as a stream and in bounded memory.
#pragma once

#include <cstddef>
#include <optional>

#include "client/formats/input.h"

namespace fk20::formats {

// The history that zstd or xz may ask for. Their highest levels ask for no more.
inline constexpr size_t kMaxWindowBytes = 128 << 20;

// The content of `packed`, which must outlive it, or nothing if that is not compressed. Raw snappy
// has no magic number, so it is known by being valid, and damage to it only by `said_to_be_snappy`.
std::optional<Input> Decompressed(Input& packed, bool said_to_be_snappy);

}  // namespace fk20::formats
