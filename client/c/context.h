// What a KZGSettings holds: a setup, the settings, and a router for whichever process is calling.
#pragma once

#include <atomic>
#include <memory>

#include "client/c/router.h"
#include "client/c/settings.h"
#include "kernels/setup/trusted_setup.h"

namespace fk20::library {

// Any thread may use it.
class Context {
 public:
  // Some callers load a setup for every blob. So the latest context outlives its holders, with its
  // tables and connections, and serves again while the setup and the environment are the same.
  static Result<std::shared_ptr<Context>> For(std::shared_ptr<const TrustedSetup> setup,
                                              Variables variables);
  ~Context();

  const TrustedSetup& setup() const { return *setup_; }
  const Settings& settings() const { return settings_; }

  // A forked child has neither the threads of its parent's router nor sound locks, so it takes only
  // the tables of that one, and gets its own.
  Result<Router*> router();

 private:
  Context(std::shared_ptr<const TrustedSetup> setup, Variables variables);

  bool Suits(const TrustedSetup& setup, const Variables& variables) const;
  Status StartRouter();

  const std::shared_ptr<const TrustedSetup> setup_;
  const Variables variables_;
  const Settings settings_;
  const Fk20Transport* const transport_;
  std::atomic<Router*> router_ = nullptr;
};

// What KZGSettings::handle points to.
using Handle = std::shared_ptr<Context>;

}  // namespace fk20::library
