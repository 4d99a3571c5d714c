// SHA-256, and what the specification derives with it.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace fk20 {

// The 32-byte digest of the parts, back to back.
std::string Sha256(std::initializer_list<std::string_view> parts);

// EIP-4844's kzg_to_versioned_hash.
std::string VersionedHash(std::string_view commitment);

// Its compute_challenge, as a field element's bytes.
std::string BlobChallenge(std::string_view blob, std::string_view commitment);

}  // namespace fk20
