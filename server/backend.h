#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/engine.h"
#include "server/config.h"
#include "server/operations/referee.h"

namespace fk20 {

// Engines of one kind, on one setup.
struct Backend {
  std::vector<std::unique_ptr<Engine>> engines;
  std::unique_ptr<Referee> referee;
  std::string setup_digest;
};

// Returns at least one engine; or, with `check_config`, only reads the files that it would need.
using BackendFactory = std::function<absl::StatusOr<Backend>(const Config&)>;

}  // namespace fk20
