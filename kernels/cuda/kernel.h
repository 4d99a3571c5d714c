#pragma once

#include <cuda_runtime_api.h>

#include "kernels/device/shape.h"

namespace fk20 {

// A stage's kernel, as plain C++ sees it. Each stage has an explicit instantiation in a .cu file.
template <typename S>
struct Kernel {
  // Loads its code now, so that no request waits for that.
  static cudaError_t Load();
  static cudaError_t Launch(const S& stage, const DeviceShape& shape, cudaStream_t stream);
};

}  // namespace fk20
