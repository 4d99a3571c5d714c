#include "client/c/context.h"

#include <unistd.h>

#include <mutex>
#include <utility>

#include "client/c/log.h"
#include "client/c/metrics_file.h"
#include "client/c/per_process.h"
#include "client/c/transport.h"

namespace fk20::library {
namespace {

// Held while a context or a router is made. Those are put in place with one store, so a child that
// is forked meanwhile finds the old one or the new.
constinit PerProcess<std::mutex> making;
constinit std::atomic<Handle*> latest = nullptr;

}  // namespace

Context::Context(std::shared_ptr<const TrustedSetup> setup, Variables variables)
    : setup_(std::move(setup)),
      variables_(std::move(variables)),
      settings_(ParseSettings(variables_)),
      transport_(HostsTransport()) {}

Context::~Context() {
  if (const Router* router = router_; router != nullptr && router->process() == getpid())
    delete router;
}

Result<Handle> Context::For(std::shared_ptr<const TrustedSetup> setup, Variables variables) {
  std::unique_ptr<Handle>
      replaced;  // Its end may wait for a thread, so that comes after the lock's.
  const std::lock_guard lock(*making);
  if (const Handle* last = latest; last != nullptr && (*last)->Suits(*setup, variables)) {
    FK20_RETURN_IF_ERROR((*last)->StartRouter());
    return *last;
  }
  auto context =
      std::make_unique<Handle>(Handle(new Context(std::move(setup), std::move(variables))));
  const Settings& settings = (*context)->settings_;
  for (const std::string& complaint : settings.complaints) Say({complaint});
  KeepMetricsIn(settings.metrics_file);
  FK20_RETURN_IF_ERROR((*context)->StartRouter());
  replaced.reset(latest.exchange(context.release()));
  return *latest;
}

bool Context::Suits(const TrustedSetup& setup, const Variables& variables) const {
  return setup_->digest() == setup.digest() && variables_ == variables &&
         transport_ == HostsTransport() && !router_.load()->was_starved();
}

Result<Router*> Context::router() {
  if (router_.load()->process() != getpid()) {
    const std::lock_guard lock(*making);
    FK20_RETURN_IF_ERROR(StartRouter());
  }
  return router_.load();
}

Status Context::StartRouter() {
  const Router* const old = router_;
  if (old != nullptr && old->process() == getpid()) return {};
  FK20_ASSIGN_OR_RETURN(auto router, Router::Start(setup_, settings_, transport_, old));
  router_ = router.release();
  return {};
}

}  // namespace fk20::library
