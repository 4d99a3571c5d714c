// The life of the process, from its flags to its exit.
#pragma once

#include "server/backend.h"

namespace fk20 {

// Serves until SIGTERM, SIGINT or a fault, and returns the exit status: 0 after a drain, 1 after a
// fault or a failure to start, 2 for a bad flag. Call it before any thread has started.
int Serve(int argc, char** argv, const BackendFactory& start_backend);

}  // namespace fk20
