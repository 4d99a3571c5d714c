#pragma once

#include <span>

#include "kernels/base/blst_api.h"
#include "kernels/base/seed.h"
#include "kernels/base/status.h"
#include "kernels/setup/trusted_setup.h"

namespace fk20 {

// Checks, by random linear combinations, that the setup starts at the generators and goes on in
// powers of one secret, and that `lagrange`, unless it is empty, is the same setup in the other
// basis. The points must be in their subgroups.
Status CheckConsistency(const TrustedSetup& setup, std::span<const blst_p1_affine> lagrange,
                        const Seed& seed);

}  // namespace fk20
