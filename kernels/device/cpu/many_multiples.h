#pragma once

#include <span>

#include "kernels/device/cpu/cpu_code.h"

namespace fk20 {

// Pippenger's method, with all of its additions but one for each bit in affine coordinates.
G1 SumManyMultiples(std::span<const Multiple> terms);

}  // namespace fk20
