#pragma once

#include <string>

#include "server/scheduler/job.h"

namespace fk20 {

// Who makes a call: the bearer of a token, or else of a certificate, or else an address.
struct Caller {
  std::string name;   // For the log. It holds no secret.
  std::string label;  // For the metrics: the name that the operator gave its token, or nothing.
  Sender sender;
  Priority highest = Priority::kUrgent;  // Work that asks for more gets this.
};

}  // namespace fk20
