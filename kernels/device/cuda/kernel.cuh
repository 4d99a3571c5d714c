// Maps the three kinds of stage over a grid.
#pragma once

#include <cuda_runtime.h>

#include <type_traits>

#include "kernels/curve/group_law.h"
#include "kernels/curve/team.h"
#include "kernels/device/cuda/kernel.h"
#include "kernels/ntt/tile.h"
#include "kernels/stages/stage.h"

namespace fk20 {

// Three blocks on a multiprocessor leave 168 registers for each thread, and four leave 128.
template <typename S>
inline constexpr uint32_t kBlocksPerMultiprocessor = 3;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 10 * FK20_HOPPER
inline constexpr bool kCompilingForHopper = true;
#else
inline constexpr bool kCompilingForHopper = false;
#endif

// Every kernel starts with this: see LaunchTarget.
__device__ __forceinline__ void AwaitLastKernel() {
#if __CUDA_ARCH__ == 10 * FK20_HOPPER
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

template <typename S>
__global__ void __launch_bounds__(kBlockThreads, kBlocksPerMultiprocessor<S>)
    RunThreads(const __grid_constant__ S stage, uint32_t size) {
  AwaitLastKernel();
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) stage(i);
}

template <typename S>
__global__ void __launch_bounds__(Tile::kThreads) RunTiles(const __grid_constant__ S stage) {
  AwaitLastKernel();
  __shared__ Fr storage[Tile::kSize];
  stage(Tile(storage), blockIdx.x);
}

// A team is quick only if it has the registers to keep many shuffles in flight.
template <typename S, typename Law>
__global__ void __launch_bounds__(kBlockThreads,
                                  Law::kThreads == 1 ? kBlocksPerMultiprocessor<S> : 1)
    RunPoints(const __grid_constant__ S stage, Extent extent, uint32_t row_warps) {
  AwaitLastKernel();
  // The shuffle tells the compiler that a warp's threads agree.
  const uint32_t warp = __shfl_sync(~0U, (blockIdx.x * blockDim.x + threadIdx.x) / kWarpThreads, 0);
  const uint32_t row = warp / row_warps;
  if (row >= extent.rows) return;
  if constexpr (std::is_same_v<Law, Team>) {
    stage.template Run<Law>(row, warp % row_warps);
  } else {
    const uint32_t column = warp % row_warps * kWarpThreads + threadIdx.x % kWarpThreads;
    if constexpr (std::is_same_v<Law, OneThread>) {
      if (column < extent.columns) stage.template Run<Law>(row, column);
    } else if constexpr (kCompilingForHopper) {
      stage.template Run<Law>(row, min(column, extent.columns - 1));
    }
  }
}

template <typename S>
cudaError_t Kernel<S>::Load(cudaFuncAttributes& attributes) {
  const auto load = [&](auto kernel) { return cudaFuncGetAttributes(&attributes, kernel); };
  if constexpr (S::kKind == StageKind::kThread) {
    return load(RunThreads<S>);
  } else if constexpr (S::kKind == StageKind::kTile) {
    return load(RunTiles<S>);
  } else {
    cudaError_t error = load(RunPoints<S, OneThread>);
    if constexpr (S::kLaws.team) error = error != cudaSuccess ? error : load(RunPoints<S, Team>);
    if constexpr (S::kLaws.tensor) {
      error = error != cudaSuccess ? error : load(RunPoints<S, TensorThread>);
    }
    return error;
  }
}

template <typename S>
cudaError_t Kernel<S>::Launch(const S& stage, const DeviceShape& shape, LaunchTarget target) {
  // A small grid is cut into single warps, which spreads it over all the multiprocessors.
  const auto block_for = [&](uint32_t size) {
    return size < shape.threads ? kWarpThreads : kBlockThreads;
  };
  const auto launch = [&](auto kernel, uint32_t size, uint32_t block, auto... arguments) {
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {.gridDim = (size + block - 1) / block,
                                       .blockDim = block,
                                       .dynamicSmemBytes = 0,
                                       .stream = target.stream,
                                       .attrs = &overlap,
                                       .numAttrs = target.overlap ? 1U : 0U};
    return cudaLaunchKernelEx(&config, kernel, stage, arguments...);
  };
  if constexpr (S::kKind == StageKind::kThread) {
    return launch(RunThreads<S>, stage.size(), block_for(stage.size()), stage.size());
  } else if constexpr (S::kKind == StageKind::kTile) {
    return launch(RunTiles<S>, stage.size() * Tile::kThreads, Tile::kThreads);
  } else {
    return shape.WithLaw(stage, [&]<typename Law>(Law /*law*/) {
      const Extent extent = stage.extent();
      const uint32_t row_threads = shape.RowThreads(extent, Law::kThreads);
      const uint32_t size = extent.rows * row_threads;
      return launch(RunPoints<S, Law>, size, block_for(size), extent, row_threads / kWarpThreads);
    });
  }
}

}  // namespace fk20
