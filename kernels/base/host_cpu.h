#pragma once

#include "absl/status/status.h"

namespace fk20 {

// FAILED_PRECONDITION, naming what is missing, on a CPU that cannot run the packaged blst, which
// has no code without ADX and BMI2. Call it before anything that computes, or the process gets
// SIGILL.
absl::Status CheckHostCpu();

}  // namespace fk20
