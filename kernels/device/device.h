// All that the pipeline knows of a GPU, or of the host's cores: memory, and queues of stages.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "kernels/device/shape.h"
#include "kernels/engine.h"
#include "kernels/stages/stages.h"
#include "kernels/status_macros.h"

namespace fk20 {

// Does what it is given in order, perhaps later. One thread uses it at a time.
class Stream {
 public:
  virtual ~Stream() = default;

  // Staging memory must be left alone until Wait returns. Other memory is read at once.
  virtual void Upload(void* device, const void* host, size_t bytes) = 0;
  virtual void Download(void* host, const void* device, size_t bytes) = 0;
  virtual void Launch(const Stage& stage) = 0;

  // Blocks until all is done. After its first failure a stream does nothing, and always returns
  // that.
  virtual absl::Status Wait() = 0;
};

// Owns the memory that it hands out, and frees none of it until it is destroyed, after its streams.
class Device {
 public:
  // Staging memory is the host's, and quick to copy to and from the device. Stages can reach it
  // too.
  enum class Place : uint8_t { kDevice, kStaging };

  virtual ~Device() = default;

  virtual std::string name() const = 0;
  virtual DeviceShape shape() const = 0;
  virtual absl::StatusOr<std::unique_ptr<Stream>> NewStream(Urgency urgency) = 0;

  template <typename T>
  absl::StatusOr<T*> Allocate(size_t count, Place place = Place::kDevice) {
    FK20_ASSIGN_OR_RETURN(void* const memory, AllocateBytes(count * sizeof(T), place));
    if (place == Place::kDevice) allocated_bytes_ += count * sizeof(T);
    return static_cast<T*>(memory);
  }

  template <typename T>
  absl::StatusOr<T*> Copy(Stream& stream, std::span<const T> values) {
    FK20_ASSIGN_OR_RETURN(T* const copy, Allocate<T>(values.size()));
    stream.Upload(copy, values.data(), values.size_bytes());
    return copy;
  }

  size_t allocated_bytes() const { return allocated_bytes_; }

  // Aligned to 256 bytes. Prefer Allocate, which keeps count.
  virtual absl::StatusOr<void*> AllocateBytes(size_t bytes, Place place) = 0;

 private:
  size_t allocated_bytes_ = 0;
};

}  // namespace fk20
