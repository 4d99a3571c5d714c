#include "client/c/context.h"

#include <pthread.h>
#include <unistd.h>

#include <mutex>
#include <utility>

#include "kernels/status_macros.h"

namespace fk20::library {
namespace {

// Held while a context or a router is made, which takes some milliseconds. A fork waits for it.
constinit std::mutex making;
constinit std::shared_ptr<Context> latest;  // Guarded by `making`.

[[gnu::constructor]] void KeepLockSoundAcrossForks() {
  const auto unlock = [] { making.unlock(); };
  pthread_atfork([] { making.lock(); }, unlock, unlock);
}

}  // namespace

absl::StatusOr<std::shared_ptr<Context>> Context::For(std::shared_ptr<const Setup> setup) {
  Variables variables = ReadVariables();
  std::shared_ptr<Context> context, replaced;
  {
    const std::lock_guard lock(making);
    if (!latest || latest->setup_->digest() != setup->digest() || latest->variables_ != variables) {
      context.reset(new Context(std::move(setup), std::move(variables)));
      replaced = std::exchange(latest, context);
    }
    context = latest;
  }
  FK20_RETURN_IF_ERROR(context->router().status());
  return context;
}

Context::~Context() {
  if (const Owned* owned = owned_; owned != nullptr && owned->process == getpid()) delete owned;
}

absl::StatusOr<Router*> Context::router() {
  const auto is_ours = [process = getpid()](const Owned* owned) {
    return owned != nullptr && owned->process == process;
  };
  if (!is_ours(owned_)) {
    const std::lock_guard lock(making);
    if (!is_ours(owned_)) {
      FK20_ASSIGN_OR_RETURN(std::unique_ptr<Router> router, Router::Create(setup_, variables_));
      owned_ = new Owned{getpid(), std::move(router)};
    }
  }
  return owned_.load()->router.get();
}

}  // namespace fk20::library
