// FK20's two fixed linear maps on points. A blob has 2k cells, and cell j belongs to the root
// s_j = w[j] of ntt/roots.h.
#pragma once

#include <cstdint>

#include "kernels/plan/convolution.h"
#include "kernels/plan/plan.h"

namespace fk20 {

// From k points T_b to the 2k points S(s_j), the sum of T_b / s_j^b: the FFT of a row of the setup.
Plan PlanBases(uint32_t k);

// Stage 4: from the 2k sums u_j to the 2k proofs, followed by the commitment if it `commits`.
Plan PlanProofs(uint32_t k, const Strategy& strategy, bool commits = true);

}  // namespace fk20
