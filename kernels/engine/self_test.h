#pragma once

#include <cstddef>

#include "absl/status/status.h"
#include "kernels/engine.h"
#include "kernels/setup/setup.h"

namespace fk20 {

// Proves a known blob at each cell size, alone and in a batch of `copies`, and checks the results
// by pairings, which works for any setup. For the mainnet setup it also compares them with
// c-kzg-4844's.
absl::Status SelfTest(Engine& engine, const Setup& setup, size_t copies);

}  // namespace fk20
