#include "client/c/router.h"

#include <unistd.h>

#include <cstdio>
#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/fallback.h"
#include "client/local.h"
#include "client/verification.h"
#include "kernels/status_macros.h"

namespace fk20::library {
namespace {

// Local calls that run side by side. A lane that is never used costs no memory.
constexpr int kLocalLanes = 16;

// gRPC's threads do not survive a fork, so it serves only the process that first used it.
std::atomic<pid_t> grpc_owner = 0;

absl::StatusOr<client::Client> StartEngine(const std::shared_ptr<const Setup>& setup,
                                           const Settings& settings) {
  return client::StartLocal({.setup = setup,
                             .engine = {.table_mib = settings.table_mib,
                                        .threads = settings.threads,
                                        .lazy_tables = true,
                                        .cpu_lanes = kLocalLanes,
                                        .cpu_isa = settings.cpu_isa}});
}

void Announce(const std::string& target, const absl::Status& cause) {
  if (cause.ok()) return Say(absl::StrCat("the work has returned to ", target));
  ++ProcessCounts().outages;
  Say(absl::StrCat("the CPU takes over from ", target, ": ", absl::StatusCodeToString(cause.code()),
                   ": ", cause.message()));
}

// So that the first call of an outage does not wait for the tables.
void BuildTablesInBackground(const client::Client& local) {
  std::thread([local] {
    try {
      const absl::Cord blob(std::string(kBytesPerBlob, '\0'));
      local.Prove({&blob, 1}, {.outputs = {.commitment = true}}).IgnoreError();
    } catch (const std::exception&) {  // The call that needs them will try again, and report it.
    }
  }).detach();
}

}  // namespace

Counts& ProcessCounts() {
  static constinit Counts counts;
  return counts;
}

void Say(std::string_view text) {
  std::fputs(absl::StrCat("libfk20: ", absl::Utf8SafeCEscape(text), "\n").c_str(), stderr);
}

absl::StatusOr<std::unique_ptr<Router>> Router::Create(const std::shared_ptr<const Setup>& setup,
                                                       const Variables& variables) {
  absl::StatusOr<Settings> settings = ParseSettings(variables);
  if (!settings.ok()) {
    Say(absl::StrCat("using the CPU, with default settings: ", settings.status().message()));
    settings.emplace();
  }
  absl::StatusOr<client::Client> local = StartEngine(setup, *settings);
  if (absl::IsInvalidArgument(local.status())) {
    Say(absl::StrCat("ignoring FK20_TABLE_MIB and FK20_CPU_ISA: ", local.status().message()));
    settings->table_mib = Settings().table_mib;
    settings->cpu_isa = Settings().cpu_isa;
    local = StartEngine(setup, *settings);
  }
  FK20_RETURN_IF_ERROR(local.status());
  std::unique_ptr<Router> router(new Router(*std::move(local)));
  if (const absl::Status status = router->UseService(*setup, *settings); !status.ok()) {
    Say(absl::StrCat("using the CPU, and not FK20_SERVER: ", status.message()));
  }
  return router;
}

absl::Status Router::UseService(const Setup& setup, const Settings& settings) {
  if (!settings.service) return absl::OkStatus();
  if (const pid_t owner = grpc_owner; owner != 0 && owner != getpid()) {
    return absl::FailedPreconditionError("this process was forked from one that had called it");
  }
  client::RemoteOptions remote = *settings.service;
  remote.setup_digest = absl::BytesToHexString(setup.digest());
  FK20_ASSIGN_OR_RETURN(client::Client service, client::Connect(remote));
  if (settings.trust == Trust::kNone) service = WithVerification(service, local_);
  guarded_service_ =
      WithFallback(service, local_,
                   {.on_any_error = true, .on_change = std::bind_front(Announce, remote.target)});
  service_verifies_ = settings.trust == Trust::kVerdicts;
  options_ = {.priority = settings.priority, .timeout = settings.timeout};
  return absl::OkStatus();
}

const client::Client& Router::Choose(Work work) {
  const bool remote = work == Work::kProving || (work == Work::kVerifying && service_verifies_);
  if (!remote || !guarded_service_) return local_;
  if (grpc_owner == 0) grpc_owner = getpid();
  if (work == Work::kProving) std::call_once(warming_, BuildTablesInBackground, local_);
  return *guarded_service_;
}

void Router::Count(client::Origin origin, const absl::Status& fallback_cause) {
  Counts& counts = ProcessCounts();
  if (origin != client::Origin::kLocal) {
    ++counts.service;
  } else {
    ++(fallback_cause.ok() ? counts.local : counts.fallback);
  }
}

}  // namespace fk20::library
