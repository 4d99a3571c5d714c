// Weighted sums of lists of points, on a device, by the stages that weigh claims.
#pragma once

#include <span>
#include <string>

#include "kernels/base/status.h"
#include "kernels/base/terms.h"
#include "kernels/device/shape.h"
#include "kernels/engine/runtime/lanes.h"

namespace fk20 {

// As Engine::SumPoints. A list holds at most a blob's commitment and proofs.
Result<std::string> SumPointsOnDevice(std::span<const WeightedPoints> lists,
                                      const DeviceShape& shape, Lanes& lanes, Urgency urgency);

// The memory that a lane needs for that.
Footprint MeasurePointSums(const DeviceShape& shape);

}  // namespace fk20
