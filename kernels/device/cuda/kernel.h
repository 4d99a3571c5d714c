#pragma once

#include <cuda_runtime_api.h>

#include "kernels/device/shape.h"

// The tensor cores and overlapped launches have been measured on this architecture alone, so only
// its code has them.
#define FK20_HOPPER 90

namespace fk20 {

struct LaunchTarget {
  cudaStream_t stream;
  bool overlap;  // A kernel is set up while the one before it ends, which saves about 2 µs.
};

// A stage's kernel, as plain C++ sees it. Each stage has an explicit instantiation in a .cu file.
template <typename S>
struct Kernel {
  // Loads its code now, so that no request waits for that, and describes it.
  static cudaError_t Load(cudaFuncAttributes& attributes);
  static cudaError_t Launch(const S& stage, const DeviceShape& shape, LaunchTarget target);
};

}  // namespace fk20
