#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/base/status.h"
#include "kernels/device/device.h"

namespace fk20 {

// Some of a device's memory, all of which it frees at its end. No stream may still be using it
// then. One thread uses it at a time.
class Arena {
 public:
  using Place = Device::Place;

  explicit Arena(Device& device) : device_(device) {}
  Arena(const Arena&) = delete;
  ~Arena() { Clear(); }

  template <typename T>
  Result<T*> Allocate(size_t count, Place place = Place::kDevice) {
    blocks_.reserve(blocks_.size() + 1);  // Nothing may throw once the memory is taken.
    FK20_ASSIGN_OR_RETURN(void* const memory, device_.Allocate(count * sizeof(T), place));
    blocks_.push_back({memory, count * sizeof(T), place});
    return static_cast<T*>(memory);
  }

  template <typename T>
  Result<T*> Copy(Stream& stream, std::span<const T> values) {
    FK20_ASSIGN_OR_RETURN(T* const copy, Allocate<T>(values.size()));
    stream.Upload(copy, values.data(), values.size_bytes());
    return copy;
  }

  void Clear() {
    for (const auto& [memory, bytes, place] : blocks_) device_.Free(memory, bytes, place);
    blocks_.clear();
  }

  const Device& device() const { return device_; }

  // Staging memory is left out.
  size_t device_bytes() const {
    size_t total = 0;
    for (const Block& block : blocks_) total += block.place == Place::kDevice ? block.bytes : 0;
    return total;
  }

 private:
  struct Block {
    void* memory;
    size_t bytes;
    Place place;
  };

  Device& device_;
  std::vector<Block> blocks_;
};

}  // namespace fk20
