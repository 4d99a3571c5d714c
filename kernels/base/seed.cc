#include "kernels/base/seed.h"

#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "kernels/base/blst_api.h"
#include "kernels/base/bytes.h"

namespace fk20 {

std::optional<Seed> Seed::FromSystem() {
  Seed seed;
  if (getentropy(seed.key_.data(), seed.key_.size()) != 0) return std::nullopt;
  return seed;
}

Seed Seed::FromTranscript(std::string_view transcript) {
  Seed seed;
  blst_sha256(seed.key_.data(), Unsigned8(transcript), transcript.size());
  return seed;
}

void Seed::Fill(uint64_t stream, std::span<std::byte> bytes) const {
  struct {
    std::array<uint8_t, 32> key;
    uint64_t stream, offset;
  } block = {key_, stream, 0};
  for (uint8_t digest[32]; block.offset < bytes.size(); block.offset += sizeof(digest)) {
    blst_sha256(digest, Unsigned8(BytesOf(&block)), sizeof(block));
    std::memcpy(&bytes[block.offset], digest,
                std::min<size_t>(sizeof(digest), bytes.size() - block.offset));
  }
}

}  // namespace fk20
