#include "kernels/base/hash.h"

#include <cstdint>

#include "kernels/base/blst_api.h"
#include "kernels/base/bytes.h"
#include "kernels/base/spec.h"

namespace fk20 {

std::string Sha256(std::initializer_list<std::string_view> parts) {
  std::string joined;  // blst hashes only one piece.
  if (parts.size() > 1) {
    size_t size = 0;
    for (const std::string_view part : parts) size += part.size();
    joined.reserve(size);
    for (const std::string_view part : parts) joined += part;
  }
  const std::string_view message = parts.size() == 1 ? *parts.begin() : joined;
  std::string digest(kBytesPerHash, '\0');
  blst_sha256(reinterpret_cast<uint8_t*>(digest.data()), Unsigned8(message), message.size());
  return digest;
}

std::string VersionedHash(std::string_view commitment) {
  constexpr char kVersionKzg = 0x01;
  std::string hash = Sha256({commitment});
  hash[0] = kVersionKzg;
  return hash;
}

std::string BlobChallenge(std::string_view blob, std::string_view commitment) {
  constexpr std::string_view kDomainAndDegree("FSBLOBVERIFY_V1_\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x10\0",
                                              32);
  std::string digest = Sha256({kDomainAndDegree, blob, commitment});
  auto* const bytes = reinterpret_cast<uint8_t*>(digest.data());
  blst_scalar reduced;
  blst_scalar_from_be_bytes(&reduced, bytes, digest.size());
  blst_bendian_from_scalar(bytes, &reduced);
  return digest;
}

}  // namespace fk20
