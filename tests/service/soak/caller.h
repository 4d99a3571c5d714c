#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "tests/service/soak/cases.h"

namespace fk20::soak {

enum class Outcome : uint8_t {
  kCorrect,    // The expected responses, or the expected refusal of a malformed request.
  kShed,       // RESOURCE_EXHAUSTED.
  kExpired,    // The deadline passed.
  kCancelled,  // As the test asked.
  kWrong,      // Anything else. It is described on stderr.
};

enum class Manner : uint8_t {
  kPatient,
  kCancel,     // Cancels once the request is written.
  kNeverRead,  // For a process that is about to be killed.
};

// One connection to the server. Any thread may use it.
class Caller {
 public:
  explicit Caller(const std::string& address);
  ~Caller();

  // Returns at once. `done` runs on one of gRPC's threads, and `call` must live until then.
  void Start(const Case& call, Manner manner, std::function<void(Outcome)> done);

 private:
  struct Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace fk20::soak
