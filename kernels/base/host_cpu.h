#pragma once

#include "absl/status/status.h"

namespace fk20 {

// Always OK, since the core runs on any CPU. It is kept for programs that call it.
inline absl::Status CheckHostCpu() { return absl::OkStatus(); }

}  // namespace fk20
