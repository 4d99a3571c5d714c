// Maps the three kinds of stage over a grid.
#pragma once

#include <cuda_runtime.h>

#include "kernels/cuda/kernel.h"
#include "kernels/curve/group_law.h"
#include "kernels/fk20/stage.h"
#include "kernels/ntt/tile.h"

namespace fk20 {

// Three such blocks on a multiprocessor leave 168 registers for each thread.
inline constexpr uint32_t kBlockThreads = 128, kBlocksPerMultiprocessor = 3;

template <typename S>
__global__ void __launch_bounds__(kBlockThreads, kBlocksPerMultiprocessor)
    RunThreads(const __grid_constant__ S stage, uint32_t size) {
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) stage(i);
}

template <typename S>
__global__ void __launch_bounds__(Tile::kThreads) RunTiles(const __grid_constant__ S stage) {
  __shared__ Fr storage[Tile::kSize];
  stage(Tile(storage), blockIdx.x);
}

// Teams run where there are few warps, so they may have all the registers that they want.
template <typename S, typename Law>
__global__ void __launch_bounds__(kBlockThreads, Law::kThreads == 1 ? kBlocksPerMultiprocessor : 1)
    RunPoints(const __grid_constant__ S stage, Extent extent, uint32_t row_threads) {
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  const uint32_t row = i / row_threads, column = i % row_threads / Law::kThreads;
  if (row < extent.rows && column < extent.columns) stage.template Run<Law>(row, column);
}

// A small grid is cut into single warps, which spreads it over all the schedulers.
template <typename... Arguments>
void LaunchThreads(void (*kernel)(Arguments...), uint32_t threads, const DeviceShape& shape,
                   cudaStream_t stream, const Arguments&... arguments) {
  const uint32_t block = threads < 4 * shape.threads ? shape.warp : kBlockThreads;
  kernel<<<(threads + block - 1) / block, block, 0, stream>>>(arguments...);
}

template <typename S>
cudaError_t Kernel<S>::Load() {
  cudaFuncAttributes attributes;
  if constexpr (S::kKind == StageKind::kThread) {
    return cudaFuncGetAttributes(&attributes, RunThreads<S>);
  } else if constexpr (S::kKind == StageKind::kTile) {
    return cudaFuncGetAttributes(&attributes, RunTiles<S>);
  } else {
    const cudaError_t error = cudaFuncGetAttributes(&attributes, RunPoints<S, Solo>);
    return error != cudaSuccess ? error : cudaFuncGetAttributes(&attributes, RunPoints<S, Team>);
  }
}

template <typename S>
cudaError_t Kernel<S>::Launch(const S& stage, const DeviceShape& shape, cudaStream_t stream) {
  if constexpr (S::kKind == StageKind::kThread) {
    LaunchThreads(RunThreads<S>, stage.size(), shape, stream, stage, stage.size());
  } else if constexpr (S::kKind == StageKind::kTile) {
    RunTiles<S><<<stage.size(), Tile::kThreads, 0, stream>>>(stage);
  } else {
    const Extent extent = stage.extent();
    const bool teams = shape.PrefersTeams(extent);
    const uint32_t row_threads = shape.RowThreads(extent, teams ? Team::kThreads : Solo::kThreads);
    LaunchThreads(teams ? RunPoints<S, Team> : RunPoints<S, Solo>, extent.rows * row_threads, shape,
                  stream, stage, extent, row_threads);
  }
  return cudaGetLastError();
}

}  // namespace fk20
