// Early returns for absl::Status and absl::StatusOr.
#pragma once

#include "absl/status/status.h"
#include "kernels/base/early_return.h"
