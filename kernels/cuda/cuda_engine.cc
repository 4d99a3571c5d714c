#include "kernels/cuda/cuda_engine.h"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "kernels/device/cuda/cuda_device.h"
#include "kernels/doors/doors.h"
#include "kernels/status_macros.h"

namespace fk20 {
namespace {

// One batch computes while one is copied in and one out, and their narrow kernels fill the gaps.
constexpr int kConcurrency = 3;
// A card with less room than this is taken, unless the operator names a budget.
constexpr size_t kLeastDefaultTableBytes = size_t{64} << 20;

// Half of the card, or what is free, less a sixteenth for the lanes and CUDA's own needs.
size_t DefaultTableBytes(const CudaDevice& gpu) {
  const size_t share = std::min(gpu.total_bytes / 2, gpu.free_bytes);
  return share - std::min(share, gpu.total_bytes / 16);
}

}  // namespace

absl::StatusOr<int> CountCudaDevices() {
  int driver = 0, count = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return absl::FailedPreconditionError("no usable GPU: no NVIDIA driver is installed");
  }
  if (driver / 1000 < CUDART_VERSION / 1000) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "no usable GPU: the NVIDIA driver is too old: it supports CUDA %d.%d, and CUDA %d needs "
        "driver 525 or later",
        driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000));
  }
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaSuccess && count > 0) return count;
  return absl::FailedPreconditionError(absl::StrCat(
      "no usable GPU: ", cudaGetErrorString(error == cudaSuccess ? cudaErrorNoDevice : error)));
}

absl::StatusOr<std::unique_ptr<Engine>> NewCudaEngine(const std::shared_ptr<const Setup>& setup,
                                                      const EngineOptions& options, int ordinal) {
  FK20_RETURN_IF_ERROR(CountCudaDevices().status());
  FK20_ASSIGN_OR_RETURN(CudaDevice gpu, ToAbsl(OpenCudaDevice(ordinal)));
  const size_t table_bytes = DefaultTableBytes(gpu);
  const auto full = [&](std::string_view cause) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("%s; %d of the %d MiB of memory on GPU %d were free", cause,
                        gpu.free_bytes >> 20, gpu.total_bytes >> 20, ordinal));
  };
  if (options.table_mib == 0 && table_bytes < kLeastDefaultTableBytes) {
    return full("there is no room for the tables");
  }
  const auto pool = std::make_shared<ThreadPool>(options.threads);
  auto engine = NewPipeline({.kind = "cuda",
                             .pool = pool,
                             .device = std::move(gpu.device),
                             .concurrency = kConcurrency,
                             .default_table_bytes = table_bytes},
                            setup, options);
  if (absl::IsResourceExhausted(engine.status())) return full(engine.status().message());
  return engine;
}

}  // namespace fk20
