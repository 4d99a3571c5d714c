#pragma once

#include <cstddef>
#include <span>

#include "kernels/device/cpu/cpu_code.h"

namespace fk20 {

inline constexpr size_t kFewMultiples = 3;

// An MSM of at most that many terms, which share their doublings. It allocates nothing.
G1 SumFewMultiples(std::span<const Multiple> terms);

}  // namespace fk20
