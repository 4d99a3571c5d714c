#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "kernels/engine.h"
#include "kernels/setup/setup.h"

namespace fk20 {

// An engine that runs the stages on the host's cores. Builds its tables and tests itself before it
// returns, which takes a few seconds.
absl::StatusOr<std::unique_ptr<Engine>> NewCpuEngine(const std::shared_ptr<const Setup>& setup,
                                                     const EngineOptions& options);

}  // namespace fk20
