// The one implementation of Engine, for any device.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "kernels/base/thread_pool.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/device/device.h"
#include "kernels/engine.h"
#include "kernels/setup/setup.h"

namespace fk20 {

struct Hardware {
  std::string kind;
  std::shared_ptr<ThreadPool> pool;
  std::unique_ptr<Device> device;
  int concurrency = 1;
  size_t default_table_bytes = 0;
  const CpuCode* verifies_on_host = nullptr;  // With this, and not on the device.
};

// Builds the tables and runs the self-test before it returns, unless the tables are lazy.
absl::StatusOr<std::unique_ptr<Engine>> NewPipeline(Hardware hardware,
                                                    const std::shared_ptr<const Setup>& setup,
                                                    const EngineOptions& options);

}  // namespace fk20
