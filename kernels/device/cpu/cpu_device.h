#pragma once

#include <memory>
#include <optional>

#include "kernels/base/thread_pool.h"
#include "kernels/device/device.h"
#include "kernels/device/shape.h"

namespace fk20 {

// Maps stages over a thread pool. Given a GPU's shape it makes that GPU's choices, teams included,
// so that they can be tested without one.
std::unique_ptr<Device> NewCpuDevice(std::shared_ptr<ThreadPool> pool,
                                     std::optional<DeviceShape> shape = std::nullopt);

}  // namespace fk20
