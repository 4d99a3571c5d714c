// The signals that an operator sends, as requests that the main thread asks for.
#pragma once

#include <cstdint>

#include "absl/time/time.h"

namespace fk20 {

enum class Signal : uint8_t {
  kNone,
  kStop,    // SIGTERM or SIGINT.
  kReload,  // SIGHUP.
};

// Call it before any thread starts. From then on those signals wait for NextSignal, and SIGPIPE,
// SIGUSR1 and SIGUSR2, which would end the process with no drain, are ignored.
void HoldSignals();

Signal NextSignal(absl::Duration timeout);

}  // namespace fk20
