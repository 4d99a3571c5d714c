// From the core's types to the released ones, which are Abseil's.
#pragma once

#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "kernels/base/status.h"
#include "kernels/engine.h"
#include "kernels/engine/pipeline.h"
#include "kernels/setup/setup.h"

namespace fk20 {

inline absl::Status ToAbsl(const Status& status) {
  return {static_cast<absl::StatusCode>(status.code()), status.message()};
}

template <typename T>
absl::StatusOr<T> ToAbsl(Result<T> result) {
  if (!result.ok()) return ToAbsl(result.status());
  return *std::move(result);
}

// Starts a Pipeline, as an Engine.
absl::StatusOr<std::unique_ptr<Engine>> NewPipeline(Hardware hardware,
                                                    const std::shared_ptr<const Setup>& setup,
                                                    const EngineOptions& options);

}  // namespace fk20
