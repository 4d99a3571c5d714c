#include <cuda_runtime.h>

#include "kernels/testing/probe.h"

namespace fk20::testing {

template <typename Probe>
__global__ void RunProbes(Probe* probes, size_t count) {
  const size_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= count * Probe::kThreads) return;
  Probe probe = probes[thread / Probe::kThreads];
  probe.Run();
  if (thread % Probe::kThreads == Probe::kThreads - 1) probes[thread / Probe::kThreads] = probe;
}

template <typename Probe>
bool RunOnGpu(std::span<Probe> probes) {
  constexpr size_t kBlock = 64;
  Probe* copy = nullptr;
  if (cudaMalloc(&copy, probes.size_bytes()) != cudaSuccess) return false;
  bool ok = cudaMemcpy(copy, probes.data(), probes.size_bytes(), cudaMemcpyDefault) == cudaSuccess;
  RunProbes<<<probes.size() * Probe::kThreads / kBlock + 1, kBlock>>>(copy, probes.size());
  ok &= cudaGetLastError() == cudaSuccess;
  ok &= cudaMemcpy(probes.data(), copy, probes.size_bytes(), cudaMemcpyDefault) == cudaSuccess;
  return cudaFree(copy) == cudaSuccess && ok;
}

template bool RunOnGpu(std::span<FieldProbe<Fr>>);
template bool RunOnGpu(std::span<FieldProbe<Fp>>);
template bool RunOnGpu(std::span<CurveProbe<Solo>>);
template bool RunOnGpu(std::span<CurveProbe<Team>>);

}  // namespace fk20::testing
