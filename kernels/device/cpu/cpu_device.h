#pragma once

#include <memory>
#include <optional>

#include "kernels/base/thread_pool.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/device/device.h"
#include "kernels/device/shape.h"

namespace fk20 {

// Maps stages over a thread pool, item by item: the reference. Given a GPU's shape it makes that
// GPU's choices, teams included, so that they can be tested without one.
std::unique_ptr<Device> NewCpuDevice(std::shared_ptr<ThreadPool> pool,
                                     std::optional<DeviceShape> shape = std::nullopt);

// The same, but `code` runs the stages that it has a quicker way for.
std::unique_ptr<Device> NewCpuDevice(std::shared_ptr<ThreadPool> pool, const CpuCode& code);

}  // namespace fk20
