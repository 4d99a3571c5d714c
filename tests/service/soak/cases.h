// The calls that the soak test makes, each with the exact answer that it must get.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace fk20::soak {

struct Case {
  std::string method;
  std::string request;
  std::vector<std::string> responses;  // None if the call must fail as INVALID_ARGUMENT.
  size_t blobs = 0;
};

struct Cases {
  std::vector<Case> mix;  // Every RPC, at normal and bulk priority, well formed and not.
  Case urgent;            // One blob.
  Case abandoned;         // A stream's job with a large reply, for callers that never read it.
};

// Works out the answers on the CPU engine, and leaves no thread running.
absl::StatusOr<Cases> MakeCases();

}  // namespace fk20::soak
