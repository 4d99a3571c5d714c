// What it takes for gRPC to live in a process that does not know of it.
#pragma once

#include "absl/status/status.h"

namespace fk20::client {

// Starts gRPC's threads, once and for good, with the process's signals blocked. gRPC aborts or
// hangs if it cannot have the threads, descriptors or memory that it starts with, so without them
// this is RESOURCE_EXHAUSTED. In a forked child, where it cannot work, it is FAILED_PRECONDITION.
absl::Status StartGrpcAsGuest();

}  // namespace fk20::client
