#include "client/c/router.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "client/c/log.h"
#include "client/c/second_opinion.h"
#include "client/c/transport.h"

namespace fk20::library {

Router::Router(const TrustedSetup& setup, const Settings& settings)
    : process_(getpid()),
      settings_(settings),
      specification_{setup.g1(), setup.g2()},
      breaker_([this](const Status& cause) { Announce(cause); }) {}

Result<std::unique_ptr<Router>> Router::Start(const std::shared_ptr<const TrustedSetup>& setup,
                                              const Settings& settings,
                                              const Fk20Transport* transport,
                                              const Router* parent) {
  std::unique_ptr<Router> router(new Router(*setup, settings));
  FK20_ASSIGN_OR_RETURN(
      router->cpu_, Cpu::Start(setup, settings, parent != nullptr ? parent->cpu_.get() : nullptr));
  if (settings.announces && parent == nullptr) {
    Say({"version ", FK20_LIBRARY_VERSION, ", instructions ", router->cpu_->isa(), ", server ",
         settings.server.empty() ? "none" : std::string_view(settings.server), ", trust ",
         kTrustNames[static_cast<size_t>(settings.trust)], ", verify ",
         kVerifierNames[static_cast<size_t>(settings.verifier)]});
  }
  if (settings.server.empty()) return router;
  if (const Status status = router->OpenService(*setup, transport); !status.ok()) {
    router->was_starved_ = status.code() == Code::kResourceExhausted;
    Say({"using the CPU, and not FK20_SERVER: ", status.message()});
  }
  return router;
}

Status Router::OpenService(const TrustedSetup& setup, const Fk20Transport* transport) {
  if (transport == nullptr) {
    FK20_ASSIGN_OR_RETURN(transport, LoadPlugin(settings_.transport));
  }
  FK20_ASSIGN_OR_RETURN(service_, Service::Open(*transport, settings_, setup, *cpu_));
  // It may start a moment after its node, so this is no outage yet.
  const Status reached = service_->Greet(std::min(settings_.timeout, Settings().timeout));
  if (!reached.ok()) {
    Say({"cannot reach ", settings_.server, ": ", NameOf(reached.code()), ": ", reached.message()});
  }
  return {};
}

Result<Answer> Router::Run(Function function, const Job& job) {
  const auto start = Counts::Clock::now();
  Place place = Place::kLocal;
  Result<Answer> answer = settings_.verifier == Verifier::kBoth ? RunBoth(function, job, place)
                          : settings_.verifier == Verifier::kReference && job.verifies()
                              ? SecondOpinion(specification_, job).Own()
                              : RunFast(job, place);
  if (answer.ok()) ProcessCounts().AddCall(function, place, start);
  return answer;
}

Result<Answer> Router::RunFast(const Job& job, Place& place) {
  if (service_ == nullptr || !service_->Takes(job)) return cpu_->Run(job);
  place = Place::kFallback;
  if (!breaker_.cause().ok()) return cpu_->Run(job);

  FK20_RETURN_IF_ERROR(cpu_->ScreenPoints(job));
  Result<std::optional<Answer>> remote = service_->Run(job, settings_.timeout);
  if (remote.ok()) {
    breaker_.Worked();
    if (*remote) cpu_->StandBy(job);
    place = *remote ? Place::kService : Place::kLocal;
    return *remote ? **std::move(remote) : cpu_->Run(job);
  }
  // If the service blames the input, it is right unless the CPU answers.
  const bool disputed = remote.status().code() == Code::kInvalidArgument;
  if (!disputed) Trip(remote.status());
  Result<Answer> local = cpu_->Run(job);
  if (disputed && local.ok()) Trip(remote.status());
  return local;
}

Result<Answer> Router::RunBoth(Function function, const Job& job, Place& place) {
  Result<Answer> fast = RunFast(job, place);
  const SecondOpinion opinion(specification_, job);
  if (opinion.Agrees(fast)) return fast;
  if (place == Place::kService) {
    ProcessCounts().AddDisagreement(function, "the service");
    Trip(Error(Code::kDataLoss, "the service gave a wrong answer"));
    place = Place::kFallback;
    if (fast = cpu_->Run(job); opinion.Agrees(fast)) return fast;
  }
  if (fast.status().code() != Code::kResourceExhausted) {
    ProcessCounts().AddDisagreement(function, "the fast code");
  }
  return opinion.Own();
}

void Router::Trip(Status cause) {
  breaker_.Trip(std::move(cause), [this] {
    const std::string blob = ProbeBlob();
    const Job probe = {
        {.operation = FK20_PROVE, .count = 1, .blobs = reinterpret_cast<const Blob*>(blob.data())},
        {.commitment = true, .cell_proofs = true}};
    return service_
        ->Run(probe, std::min<std::chrono::nanoseconds>(settings_.timeout, kLongestProbe))
        .ok();
  });
}

void Router::Announce(const Status& cause) const {
  if (cause.ok()) return Say({"the work has returned to ", settings_.server});
  ++ProcessCounts().outages;
  Say({"the CPU takes over from ", settings_.server, ": ", NameOf(cause.code()), ": ",
       cause.message()});
}

}  // namespace fk20::library
