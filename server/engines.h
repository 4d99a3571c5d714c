#pragma once

#include "absl/status/statusor.h"
#include "server/backend.h"
#include "server/config.h"

namespace fk20 {

// The BackendFactory of fk20d: loads the setup, and starts an engine on each GPU or one on the CPU.
absl::StatusOr<Backend> StartEngines(const Config& config);

}  // namespace fk20
