#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "kernels/base/status.h"
#include "kernels/device/device.h"

namespace fk20 {

struct CudaDevice {
  std::unique_ptr<Device> device;
  size_t total_bytes = 0, free_bytes = 0;
};

// With kPortable it uses nothing that some card or driver lacks, such as Hopper's tensor cores.
enum class Tuning : uint8_t { kForTheCard, kPortable };

// Loads every kernel. FAILED_PRECONDITION means that the GPU is missing or unusable, and
// RESOURCE_EXHAUSTED, here and from the device, that its memory is full.
Result<CudaDevice> OpenCudaDevice(int ordinal, Tuning tuning = Tuning::kForTheCard);

}  // namespace fk20
