// All that the pipeline knows of a GPU, or of the host's cores: memory, and queues of stages.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "kernels/base/status.h"
#include "kernels/base/terms.h"
#include "kernels/device/shape.h"
#include "kernels/stages/stages.h"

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
  virtual Status Wait() = 0;
};

// It must outlive its streams and its memory. Any thread may use it.
class Device {
 public:
  // Staging memory is the host's, and quick to copy to and from the device. Stages can reach it
  // too.
  enum class Place : uint8_t { kDevice, kStaging };

  virtual ~Device() = default;

  virtual std::string name() const = 0;
  virtual DeviceShape shape() const = 0;
  virtual Result<std::unique_ptr<Stream>> NewStream(Urgency urgency) = 0;

  // Aligned to 256 bytes. These two are for Arena.
  virtual Result<void*> Allocate(size_t bytes, Place place) = 0;
  virtual void Free(void* memory, size_t bytes, Place place) = 0;
};

}  // namespace fk20
