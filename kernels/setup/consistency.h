#pragma once

#include <blst.h>

#include <span>

#include "absl/status/status.h"
#include "kernels/setup/setup.h"

namespace fk20 {

// Checks, by random linear combinations, that the setup starts at the generators and goes on in
// powers of one secret, and that `lagrange`, unless it is empty, is the same setup in the other
// basis. The points must be in their subgroups.
absl::Status CheckConsistency(const Setup& setup, std::span<const blst_p1_affine> lagrange);

}  // namespace fk20
