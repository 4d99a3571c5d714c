#include "kernels/cpu/cpu_engine.h"

#include "kernels/device/cpu/cpu_device.h"
#include "kernels/engine/pipeline.h"

namespace fk20 {

absl::StatusOr<std::unique_ptr<Engine>> NewCpuEngine(const std::shared_ptr<const Setup>& setup,
                                                     const EngineOptions& options) {
  const auto pool = std::make_shared<ThreadPool>(options.threads);
  return NewPipeline({.kind = "cpu",
                      .pool = pool,
                      .device = NewCpuDevice(pool),
                      .concurrency = options.cpu_lanes,
                      .default_table_bytes = size_t{400} << 20},
                     setup, options);
}

}  // namespace fk20
