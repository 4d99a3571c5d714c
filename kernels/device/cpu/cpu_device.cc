#include "kernels/device/cpu/cpu_device.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "kernels/base/text.h"
#include "kernels/device/host_pages.h"

namespace fk20 {
namespace {

// About 0.4 s.
constexpr double kProductsPerBatch = 13e6;
// To wake other threads and wait for them takes about as long as so many additions of points.
constexpr uint32_t kAdditionsPerWaking = 32;

class CpuStream final : public Stream {
 public:
  CpuStream(ThreadPool& pool, DeviceShape shape, const CpuCode* code)
      : pool_(pool), shape_(shape), code_(code) {}

  void Upload(void* device, const void* host, size_t bytes) override {
    std::copy_n(static_cast<const char*>(host), bytes, static_cast<char*>(device));
  }
  void Download(void* host, const void* device, size_t bytes) override {
    std::copy_n(static_cast<const char*>(device), bytes, static_cast<char*>(host));
  }
  void Launch(const Stage& stage) override {
    if (code_ != nullptr && code_->Run(stage, pool_)) return;
    std::visit([this](const auto& concrete) { Run(concrete); }, stage);
  }
  Status Wait() override { return Status(); }

 private:
  template <typename S>
  void Run(const S& stage) {
    if constexpr (S::kKind == StageKind::kThread) {
      pool_.ForEach(stage.size(), stage, /*grain=*/16);
    } else if constexpr (S::kKind == StageKind::kTile) {
      RunTiles<Tile>(stage, pool_);
    } else {
      shape_.WithLaw(stage, [&]<typename Law>(Law /*law*/) { RunPoints<Law>(stage); });
    }
  }

  template <typename Law, typename S>
  void RunPoints(const S& stage) {
    const Extent extent = stage.extent();
    pool_.ForEach(
        size_t{extent.rows} * extent.columns,
        [&](uint32_t i) { stage.template Run<Law>(i / extent.columns, i % extent.columns); },
        /*grain=*/std::is_same_v<S, AddLayer> ? kAdditionsPerWaking : 1);
  }

  ThreadPool& pool_;
  DeviceShape shape_;
  const CpuCode* code_;
};

class CpuDevice final : public Device {
 public:
  CpuDevice(std::shared_ptr<ThreadPool> pool, DeviceShape shape, const CpuCode* code)
      : pool_(std::move(pool)), shape_(shape), code_(code) {}
  std::string name() const override {
    return Cat(pool_->threads(), pool_->threads() == 1 ? " CPU thread" : " CPU threads", " (",
               code_ != nullptr ? code_->name() : "reference", ")");
  }
  DeviceShape shape() const override { return shape_; }

  Result<std::unique_ptr<Stream>> NewStream(Urgency /*urgency*/) override {
    return std::make_unique<CpuStream>(*pool_, shape_, code_);
  }

  Result<void*> Allocate(size_t bytes, Place /*place*/) override { return MapPages(bytes); }

  void Free(void* memory, size_t bytes, Place /*place*/) override { UnmapPages(memory, bytes); }

 private:
  std::shared_ptr<ThreadPool> pool_;
  DeviceShape shape_;
  const CpuCode* code_;
};

}  // namespace

std::unique_ptr<Device> NewCpuDevice(std::shared_ptr<ThreadPool> pool,
                                     std::optional<DeviceShape> shape) {
  const DeviceShape own = {.threads = static_cast<uint32_t>(pool->threads()),
                           .products_per_batch = kProductsPerBatch};
  return std::make_unique<CpuDevice>(std::move(pool), shape.value_or(own), nullptr);
}

std::unique_ptr<Device> NewCpuDevice(std::shared_ptr<ThreadPool> pool, const CpuCode& code) {
  // A lane counts as a thread, and is about half as quick as one.
  DeviceShape shape = {.threads = pool->threads() * code.lanes(),
                       .products_per_batch = kProductsPerBatch / (code.lanes() > 1 ? 2 : 1)};
  if (pool->threads() > 1) shape.launch_time = kAdditionsPerWaking;
  return std::make_unique<CpuDevice>(std::move(pool), shape, &code);
}

}  // namespace fk20
