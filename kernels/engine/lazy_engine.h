// An engine that puts off its tables until a call needs them.
#pragma once

#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "kernels/engine.h"

namespace fk20 {

using EngineFactory = std::function<absl::StatusOr<std::unique_ptr<Engine>>()>;

// `bare` has no tables, and takes every call that needs no MSM. The first call that needs one runs
// `new_full`, and only its like wait for that. If it fails, they all fail as UNAVAILABLE.
std::unique_ptr<Engine> NewLazyEngine(std::unique_ptr<Engine> bare, EngineFactory new_full);

}  // namespace fk20
