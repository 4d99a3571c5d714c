// A client that does its work in this process, on the CPU engine.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "client/client.h"
#include "kernels/engine.h"
#include "kernels/setup/setup.h"

namespace fk20::client {

struct LocalOptions {
  std::shared_ptr<const Setup> setup;  // Mainnet's if null.
  EngineOptions engine;
  // Leaves the start, and its memory, to the first call. That suits a short-lived program; a node
  // wants its fallback ready before the service fails.
  bool lazy = false;
};

// Blocks for the few seconds that the engine takes to start, unless it is lazy.
absl::StatusOr<Client> StartLocal(LocalOptions options = {});

}  // namespace fk20::client
