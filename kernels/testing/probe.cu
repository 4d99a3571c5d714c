#include <cuda_runtime.h>

#include "kernels/testing/probe.h"

namespace fk20::testing {

template <typename Probe>
__global__ void RunProbes(Probe* probes, size_t count) {
  // Spare threads repeat the last probe, so that every warp is whole.
  const size_t thread = blockIdx.x * blockDim.x + threadIdx.x, index = thread / Probe::kThreads;
  if (thread / kWarpThreads * kWarpThreads >= count * Probe::kThreads) return;
  Probe probe = probes[index < count ? index : count - 1];
  probe.Run();
  __syncwarp();
  if (index < count && thread % Probe::kThreads == Probe::kThreads - 1) probes[index] = probe;
}

template <typename Probe>
bool RunOnGpu(std::span<Probe> probes) {
  constexpr size_t kBlock = kBlockThreads;
  Probe* copy = nullptr;
  if (cudaMalloc(&copy, probes.size_bytes()) != cudaSuccess) return false;
  bool ok = cudaMemcpy(copy, probes.data(), probes.size_bytes(), cudaMemcpyDefault) == cudaSuccess;
  RunProbes<<<(probes.size() * Probe::kThreads + kBlock - 1) / kBlock, kBlock>>>(copy,
                                                                                 probes.size());
  ok &= cudaGetLastError() == cudaSuccess;
  ok &= cudaMemcpy(probes.data(), copy, probes.size_bytes(), cudaMemcpyDefault) == cudaSuccess;
  return cudaFree(copy) == cudaSuccess && ok;
}

template bool RunOnGpu(std::span<FieldProbe<Fr>>);
template bool RunOnGpu(std::span<FieldProbe<Fp>>);
template bool RunOnGpu(std::span<FieldProbe<TensorFp>>);
template bool RunOnGpu(std::span<StripedProbe>);
template bool RunOnGpu(std::span<LawProbe<OneThread>>);
template bool RunOnGpu(std::span<LawProbe<TensorThread>>);
template bool RunOnGpu(std::span<LawProbe<Team>>);
template bool RunOnGpu(std::span<AccumulatorProbe<OneThread>>);
template bool RunOnGpu(std::span<AccumulatorProbe<TensorThread>>);
template bool RunOnGpu(std::span<DecodeProbe<OneThread>>);
template bool RunOnGpu(std::span<DecodeProbe<Team>>);

}  // namespace fk20::testing
