// What a KZGSettings holds: a setup, and a router for whichever process is calling.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <memory>

#include "absl/status/statusor.h"
#include "client/c/router.h"
#include "client/c/settings.h"
#include "kernels/setup/setup.h"

namespace fk20::library {

// Any thread may use it.
class Context {
 public:
  // Some callers load a setup for every blob. So the latest context outlives its holders, with its
  // tables and connections, and serves again while the setup and the environment are the same.
  static absl::StatusOr<std::shared_ptr<Context>> For(std::shared_ptr<const Setup> setup);

  ~Context();

  // A forked child has neither the threads of its parent's router nor sound locks, so it leaves
  // that one untouched, and gets its own.
  absl::StatusOr<Router*> router();

 private:
  struct Owned {
    pid_t process;
    std::unique_ptr<Router> router;
  };

  Context(std::shared_ptr<const Setup> setup, Variables variables)
      : setup_(std::move(setup)), variables_(std::move(variables)) {}

  const std::shared_ptr<const Setup> setup_;
  const Variables variables_;
  std::atomic<Owned*> owned_ = nullptr;
};

}  // namespace fk20::library
