#pragma once

#include <cstdint>

#include "kernels/device/device.h"

namespace fk20 {

// Folds each `layers` neighbouring layers into one, in the launches that are quickest on a device
// of this shape. `layers` is a power of two. Leaves `fold` describing the layers that result.
void Fold(Stream& stream, const DeviceShape& shape, FoldPoints& fold, uint32_t layers);

}  // namespace fk20
