// Which comb a budget of memory buys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/base/status.h"
#include "kernels/stages/comb.h"

namespace fk20 {

inline constexpr size_t kLeastTableBytes = size_t{6} << 20;

// The Fp products of stage 3, for one blob.
double ProductsPerBlob(const Comb& comb);

// The quickest comb for each cell size. They share the budget evenly, and the first also gets what
// the others leave. Fails if the budget is too small for that.
Result<std::vector<Comb>> ChooseCombs(std::span<const uint32_t> cell_sizes, size_t budget_bytes);

}  // namespace fk20
