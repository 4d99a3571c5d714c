#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "kernels/engine.h"
#include "kernels/setup/setup.h"

namespace fk20 {

// The number of GPUs, at least one; or FAILED_PRECONDITION, saying why there is none.
absl::StatusOr<int> CountCudaDevices();

// An engine on the GPU with the given ordinal. Builds its tables and tests itself before it
// returns. FAILED_PRECONDITION means that the GPU is missing or unusable, and RESOURCE_EXHAUSTED
// that its memory is too full.
absl::StatusOr<std::unique_ptr<Engine>> NewCudaEngine(const std::shared_ptr<const Setup>& setup,
                                                      const EngineOptions& options, int ordinal);

}  // namespace fk20
