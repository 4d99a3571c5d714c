// Views of bytes that belong to someone else.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace fk20 {

// The bytes of `count` values that lie back to back.
template <typename T>
std::string_view BytesOf(const T* values, size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

// As blst wants them.
inline const uint8_t* Unsigned8(std::string_view bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.data());
}

// Bytes in one piece, or in many: so a blob goes from a socket's buffers to a device's staging
// memory in one copy.
class Rope {
 public:
  Rope() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  Rope(std::string_view whole) : whole_(whole), size_(whole.size()) {}
  Rope(const std::string& whole) : Rope(std::string_view(whole)) {}
  // NOLINTEND(google-explicit-constructor)
  explicit Rope(std::span<const std::string_view> pieces) : pieces_(pieces) {
    for (const std::string_view piece : pieces) size_ += piece.size();
  }

  size_t size() const { return size_; }

  // Copies at most `count` bytes, from `first` on.
  void CopyTo(void* target, size_t first = 0, size_t count = SIZE_MAX) const {
    auto* next = static_cast<char*>(target);
    for (const std::string_view piece : pieces_.empty() ? std::span(&whole_, 1) : pieces_) {
      const size_t skipped = std::min(first, piece.size());
      const size_t copied = piece.copy(next, count, skipped);
      first -= skipped;
      next += copied;
      if ((count -= copied) == 0) return;
    }
  }

 private:
  std::string_view whole_;
  std::span<const std::string_view> pieces_;
  size_t size_ = 0;
};

}  // namespace fk20
