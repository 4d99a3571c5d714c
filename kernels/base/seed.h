#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace fk20 {

// 256 bits that the author of a claim cannot foresee, and as many more as are wanted from them.
class Seed {
 public:
  // Nothing, if the system refuses.
  static std::optional<Seed> FromSystem();
  // Fiat and Shamir's way, for which `transcript` must fix all that the author chooses.
  static Seed FromTranscript(std::string_view transcript);

  // SHA-256 in counter mode. Different streams give unrelated bytes.
  void Fill(uint64_t stream, std::span<std::byte> bytes) const;

 private:
  std::array<uint8_t, 32> key_;
};

}  // namespace fk20
