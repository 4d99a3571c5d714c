// SSZ's numbers. Every reader here has checked that the bytes are there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace fk20::formats {

inline constexpr size_t kBytesPerOffset = 4;
inline constexpr size_t kBytesPerNumber = 8;

inline uint64_t NumberAt(std::string_view bytes, size_t at, size_t width = kBytesPerNumber) {
  uint64_t number = 0;
  while (width-- > 0) number = number << 8 | static_cast<uint8_t>(bytes[at + width]);
  return number;
}

inline size_t OffsetAt(std::string_view bytes, size_t at) {
  return NumberAt(bytes, at, kBytesPerOffset);
}

inline std::string NumberBytes(uint64_t number, size_t width = kBytesPerNumber) {
  std::string bytes;
  for (; bytes.size() < width; number >>= 8) bytes += static_cast<char>(number);
  return bytes;
}

inline std::string OffsetBytes(size_t offset) { return NumberBytes(offset, kBytesPerOffset); }

}  // namespace fk20::formats
