#include "kernels/device/cuda/cuda_device.h"

#include <cuda_runtime_api.h>

#include <atomic>
#include <chrono>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "kernels/base/status.h"
#include "kernels/base/text.h"
#include "kernels/device/cuda/kernel.h"
#include "kernels/device/host_pages.h"

namespace fk20 {
namespace {

constexpr uint32_t kSchedulersPerMultiprocessor = 4;
// About 15 ms, at the 0.54 µs that a busy Hopper card takes for a warp's product.
constexpr double kProductsPerBatch = 28'000;
// Waking a thread costs more than a lone blob can spare, so a wait spins this long before it
// sleeps.
constexpr std::chrono::microseconds kSpin(2500);

Status ToStatus(cudaError_t error, std::string_view action, Code code = Code::kFailedPrecondition) {
  if (error == cudaSuccess) return Status();
  cudaGetLastError();  // Or the thread's next launch would be blamed.
  if (code == Code::kFailedPrecondition && error == cudaErrorMemoryAllocation) {
    code = Code::kResourceExhausted;
  }
  return {code, Cat("CUDA failed to ", action, ": ", cudaGetErrorString(error))};
}

class GpuStream final : public Stream {
 public:
  // `busy_streams` counts those of the GPU that have launched something since they last waited.
  GpuStream(int ordinal, DeviceShape shape, bool overlaps_launches,
            std::atomic<uint32_t>& busy_streams)
      : ordinal_(ordinal),
        shape_(shape),
        overlaps_launches_(overlaps_launches),
        busy_streams_(busy_streams) {}
  ~GpuStream() override {
    busy_streams_ -= busy_;
    if (stream_ == nullptr) return;
    // A failure here has been reported already, or has nobody left to hear it.
    Do("finish", [&] { return cudaStreamSynchronize(stream_); });
    if (done_ != nullptr) cudaEventDestroy(done_);
    cudaStreamDestroy(stream_);
  }

  Status Create(Urgency urgency) {
    int least = 0, greatest = 0;
    Do("read stream priorities",
       [&] { return cudaDeviceGetStreamPriorityRange(&least, &greatest); });
    Do("create a stream", [&] {
      return cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking,
                                          urgency == Urgency::kUrgent ? greatest : least);
    });
    Do("create an event", [&] {
      return cudaEventCreateWithFlags(&done_, cudaEventBlockingSync | cudaEventDisableTiming);
    });
    return status_;
  }

  void Upload(void* device, const void* host, size_t bytes) override {
    Do("upload",
       [&] { return cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream_); });
  }

  void Download(void* host, const void* device, size_t bytes) override {
    Do("download",
       [&] { return cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream_); });
  }

  void Launch(const Stage& stage) override {
    // Teams spend a GPU's idle room to save time, so a stream counts only on its share of it.
    busy_streams_ += !std::exchange(busy_, true);
    DeviceShape share = shape_;
    share.threads /= busy_streams_;
    std::visit(
        [&]<typename S>(const S& concrete) {
          Do("launch a kernel",
             [&] { return Kernel<S>::Launch(concrete, share, {stream_, overlaps_launches_}); });
        },
        stage);
  }

  Status Wait() override {
    Do("record an event", [&] { return cudaEventRecord(done_, stream_); });
    Do("run a batch", [&] {
      const auto until = std::chrono::steady_clock::now() + kSpin;
      while (std::chrono::steady_clock::now() < until) {
        if (const cudaError_t state = cudaEventQuery(done_); state != cudaErrorNotReady)
          return state;
      }
      return cudaEventSynchronize(done_);
    });
    busy_streams_ -= std::exchange(busy_, false);
    return status_;
  }

 private:
  // The current device belongs to the thread, and a stream passes from thread to thread.
  template <typename Call>
  void Do(std::string_view action, Call call) {
    if (!status_.ok()) return;
    const cudaError_t error = cudaSetDevice(ordinal_);
    status_ = ToStatus(error == cudaSuccess ? call() : error, action, Code::kUnavailable);
  }

  int ordinal_;
  DeviceShape shape_;
  bool overlaps_launches_;
  std::atomic<uint32_t>& busy_streams_;
  bool busy_ = false;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t done_ = nullptr;
  Status status_;
};

// About twice as quick as cudaMallocHost, which would be the longest part of the start.
Result<void*> PinOwnPages(size_t bytes, std::string_view action) {
  FK20_ASSIGN_OR_RETURN(void* const memory, MapPages(bytes));
  std::memset(memory, 0, bytes);
  const Status status = ToStatus(cudaHostRegister(memory, bytes, cudaHostRegisterMapped), action);
  if (status.ok()) return memory;
  UnmapPages(memory, bytes);
  return status;
}

class Gpu final : public Device {
 public:
  Gpu(int ordinal, const cudaDeviceProp& properties, bool hopper, bool pins_own_pages)
      : ordinal_(ordinal),
        name_(properties.name),
        shape_{.warp = static_cast<uint32_t>(properties.warpSize),
               .threads = kSchedulersPerMultiprocessor * properties.multiProcessorCount *
                          properties.warpSize,
               .products_per_batch = kProductsPerBatch,
               .tensor_cores = hopper},
        overlaps_launches_(hopper),
        pins_own_pages_(pins_own_pages) {}

  std::string name() const override { return name_; }
  DeviceShape shape() const override { return shape_; }

  Result<std::unique_ptr<Stream>> NewStream(Urgency urgency) override {
    auto stream = std::make_unique<GpuStream>(ordinal_, shape_, overlaps_launches_, busy_streams_);
    FK20_RETURN_IF_ERROR(stream->Create(urgency));
    return stream;
  }

  Result<void*> Allocate(size_t bytes, Place place) override {
    const bool on_device = place == Place::kDevice;
    const std::string action =
        Cat("allocate ", bytes >> 20, " MiB of ", on_device ? "GPU" : "pinned", " memory");
    FK20_RETURN_IF_ERROR(ToStatus(cudaSetDevice(ordinal_), "select the GPU"));
    if (!on_device && pins_own_pages_) return PinOwnPages(bytes, action);
    void* memory = nullptr;
    FK20_RETURN_IF_ERROR(
        ToStatus(on_device ? cudaMalloc(&memory, bytes) : cudaMallocHost(&memory, bytes), action));
    return memory;
  }

  void Free(void* memory, size_t bytes, Place place) override {
    if (cudaSetDevice(ordinal_) != cudaSuccess) return;
    if (place == Place::kDevice) {
      cudaFree(memory);
    } else if (!pins_own_pages_) {
      cudaFreeHost(memory);
    } else if (cudaHostUnregister(memory) == cudaSuccess) {
      UnmapPages(memory, bytes);
    }
  }

 private:
  int ordinal_;
  std::string name_;
  DeviceShape shape_;
  bool overlaps_launches_, pins_own_pages_;
  std::atomic<uint32_t> busy_streams_ = 0;
};

// Returns the architecture that they were compiled for.
template <typename... Stages>
Result<int> LoadKernels(std::type_identity<std::variant<Stages...>> /*stages*/) {
  Status status;
  cudaFuncAttributes attributes;
  (status.Update(ToStatus(Kernel<Stages>::Load(attributes), "load the kernels")), ...);
  FK20_RETURN_IF_ERROR(status);
  return attributes.ptxVersion;
}

}  // namespace

Result<CudaDevice> OpenCudaDevice(int ordinal, Tuning tuning) {
  cudaDeviceProp properties;
  CudaDevice result;
  FK20_RETURN_IF_ERROR(ToStatus(cudaSetDevice(ordinal), Cat("open GPU ", ordinal)));
  FK20_RETURN_IF_ERROR(ToStatus(cudaGetDeviceProperties(&properties, ordinal), "describe the GPU"));
  FK20_ASSIGN_OR_RETURN(const int compiled_for, LoadKernels(std::type_identity<Stage>()));
  FK20_RETURN_IF_ERROR(ToStatus(cudaMemGetInfo(&result.free_bytes, &result.total_bytes),
                                "measure the GPU's memory"));
  const bool hopper = tuning == Tuning::kForTheCard && compiled_for == FK20_HOPPER &&
                      10 * properties.major + properties.minor == FK20_HOPPER;
  // Kernels reach staging memory by the host's address, which for our own pages fails under WSL.
  const bool pins_own_pages = tuning == Tuning::kForTheCard && properties.hostRegisterSupported &&
                              properties.canUseHostPointerForRegisteredMem;
  result.device = std::make_unique<Gpu>(ordinal, properties, hopper, pins_own_pages);
  return result;
}

}  // namespace fk20
