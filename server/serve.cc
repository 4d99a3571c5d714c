#include "server/serve.h"

#include <malloc.h>
#include <openssl/crypto.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <future>
#include <iostream>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "fk20_version.h"
#include "kernels/status_macros.h"
#include "server/flags.h"
#include "server/operations/engine_runner.h"
#include "server/operations/envelopes.h"
#include "server/rpc/frontend.h"
#include "server/signals.h"
#include "server/telemetry/log.h"

namespace fk20 {
namespace {

// The shares of a large call arrive within about this time.
constexpr absl::Duration kGatherTime = absl::Microseconds(600);
constexpr absl::Duration kTick = absl::Milliseconds(50);
constexpr absl::Duration kAccessReload = absl::Seconds(1);
// In a drain, health says NOT_SERVING for this long before the port closes. The retries that
// docs/clients.md gives to stock clients outlast it.
constexpr absl::Duration kNotice = absl::Milliseconds(250);
// Before a forced exit: time for the last errors, and for NOT_SERVING, to reach callers.
constexpr absl::Duration kFarewell = absl::Seconds(1);

// The usual soft limit of 1024 files is below the default limit on connections.
PortShares ShareDescriptors(const Config& config) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  if (const rlimit most{files.rlim_max, files.rlim_max}; setrlimit(RLIMIT_NOFILE, &most) == 0)
    files = most;
  const PortShares ports = PortShares::Fit(config, files.rlim_cur);
  if (ports.connections < config.limits.max_connections) {
    Log(LogLevel::kWarning,
        absl::StrFormat("--max_connections is %d and not %d, to fit the limit of %d open files",
                        ports.connections, config.limits.max_connections, files.rlim_cur));
  }
  return ports;
}

void PrepareProcess() {
  HoldSignals();
  // gRPC's threads outlive main, and would race with OpenSSL as it takes itself apart.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

  // Gigabytes of blobs pass through the heap each second. By default glibc would return their pages
  // to the system at once, and fault them in again for the next request.
  mallopt(M_MMAP_THRESHOLD, 4 * kMiB);
  mallopt(M_TRIM_THRESHOLD, 64 * kMiB);
  mallopt(M_TOP_PAD, 64 * kMiB);
  mallopt(M_ARENA_MAX, 8);
}

std::vector<EngineInfo> InfosOf(const Backend& backend) {
  std::vector<EngineInfo> infos;
  for (const auto& engine : backend.engines) infos.push_back(engine->info());
  return infos;
}

class Server {
 public:
  Server(const Config& config, Backend backend, Access access)
      : config_(config),
        access_(std::move(access)),
        backend_(std::move(backend)),
        infos_(InfosOf(backend_)),
        metrics_(infos_),
        context_({config.limits, infos_.front().cell_sizes},
                 EncodeInfo(infos_, backend_.setup_digest, config.limits), scheduler_),
        scheduler_(NewRunners(), {.max_waiting_cost = config.limits.max_queued_blobs * kCostPerBlob,
                                  .batch_timeout = EngineTimeout(),
                                  .gather_time = kGatherTime}) {}

  ~Server() { metrics_.Unlisten(); }

  absl::Status Listen(const PortShares& ports) {
    const EngineInfo& engine = infos_.front();
    const size_t lanes_bytes = engine.kind == "cpu" ? engine.memory_bytes - engine.table_bytes : 0;
    FK20_ASSIGN_OR_RETURN(frontend_, Frontend::Listen({config_, ports, context_, metrics_, access_,
                                                       backend_.setup_digest, lanes_bytes}));
    std::string lines = absl::StrCat("fk20d ready on ", frontend_->address().ToString(), "\n");
    if (const std::optional<Address> address = frontend_->health_address()) {
      absl::StrAppend(&lines, "fk20d health on ", address->ToString(), "\n");
    }
    if (config_.metrics_listen.has_value()) {
      FK20_ASSIGN_OR_RETURN(const Address address,
                            metrics_.Listen(*config_.metrics_listen, ports.metrics_threads,
                                            [this] { return ReadLoad(); }));
      absl::StrAppend(&lines, "fk20d metrics on ", address.ToString(), "\n");
    }
    for (const EngineInfo& info : infos_) {
      Log(LogLevel::kInfo,
          absl::StrFormat("%s engine on %s: cell sizes %s, %d MiB of tables, %d MiB in all",
                          info.kind, info.device, absl::StrJoin(info.cell_sizes, ","),
                          info.table_bytes / kMiB, info.memory_bytes / kMiB));
    }
    Log(LogLevel::kInfo, absl::StrFormat("fk20d %s serves setup %s on %s", kVersion,
                                         absl::BytesToHexString(backend_.setup_digest),
                                         frontend_->address().ToString()));
    FlushLog();
    std::cout << lines << std::flush;
    return absl::OkStatus();
  }

  // Returns once a signal has come and every call is answered.
  void Run() {
    while (!Tick()) {
    }
    Log(LogLevel::kInfo, absl::StrCat("draining ", context_.calls.used(), " calls"));
    const absl::Status shutting_down = absl::UnavailableError("the server is shutting down");
    StopAccepting(shutting_down);
    const absl::Time closing = SteadyNow() + kNotice;
    const absl::Time deadline = SteadyNow() + config_.drain_timeout;
    // Memory is held until the batches of cancelled calls have ended too.
    while (context_.calls.used() > 0 || context_.memory.used() > 0) {
      if (SteadyNow() >= closing) frontend_->Close();
      if (const bool signalled_again = Tick(); signalled_again || SteadyNow() >= deadline) {
        Log(LogLevel::kWarning, absl::StrCat("giving up on ", context_.calls.used(), " calls"));
        scheduler_.Stop(shutting_down);
        ExitWithoutEngines(EXIT_SUCCESS);
      }
    }
  }

 private:
  std::vector<Runner*> NewRunners() {
    std::vector<Runner*> runners;
    for (const auto& engine : backend_.engines) {
      runners_.push_back(
          std::make_unique<EngineRunner>(*engine, *backend_.referee, config_.self_check, metrics_));
      runners.push_back(runners_.back().get());
    }
    return runners;
  }

  absl::Duration EngineTimeout() const {
    if (config_.engine_timeout != absl::ZeroDuration()) return config_.engine_timeout;
    return infos_.front().kind == "cuda" ? absl::Seconds(10) : absl::Minutes(2);
  }

  Load ReadLoad() const {
    Load load{serving_, stale_certificates_, stale_tokens_, context_.calls.used(),
              context_.memory.used()};
    for (const Priority priority : kPriorities) {
      load.queued_blobs[Rank(priority)] =
          static_cast<double>(scheduler_.waiting_cost(priority)) / kCostPerBlob;
    }
    return load;
  }

  // Waits a moment and does the housekeeping. Returns whether the server was told to stop.
  bool Tick() {
    const Signal signal = NextSignal(kTick);
    scheduler_.Tick();
    if (const absl::Status fault = scheduler_.status(); !fault.ok()) {
      Log(LogLevel::kError, absl::StrCat("exiting: ", fault.message()));
      StopAccepting(fault);
      ExitWithoutEngines(EXIT_FAILURE);
    }
    frontend_->Tick();
    if (signal == Signal::kReload || SteadyNow() >= next_access_reload_) ReloadAccess();
    if (signal == Signal::kReload) Log(LogLevel::kInfo, "SIGHUP: read the access files again");
    return signal == Signal::kStop;
  }

  void ReloadAccess() {
    next_access_reload_ = SteadyNow() + kAccessReload;
    access_.Reload();
    stale_certificates_ = !access_.certificates_error.ok();
    stale_tokens_ = !access_.tokens_error.ok();
  }

  void StopAccepting(const absl::Status& reason) {
    serving_ = false;
    frontend_->Drain(reason);
  }

  // An engine may never return from its batch, so nothing that waits for one is destroyed.
  [[noreturn]] void ExitWithoutEngines(int status) {
    absl::SleepFor(kFarewell);
    std::_Exit(status);
  }

  const Config& config_;
  Access access_;
  absl::Time next_access_reload_;
  std::atomic<bool> serving_ = true, stale_certificates_ = false, stale_tokens_ = false;

  // Each of these must outlive those after it. The scheduler's jobs hold leases of the context.
  const Backend backend_;
  const std::vector<EngineInfo> infos_;
  Metrics metrics_;
  CallContext context_;
  std::vector<std::unique_ptr<Runner>> runners_;
  Scheduler scheduler_;
  std::unique_ptr<Frontend> frontend_;
};

struct Prepared {
  Access access;
  Backend backend;
};

absl::StatusOr<Prepared> Prepare(const Config& config, const BackendFactory& start_backend) {
  Prepared prepared;
  FK20_ASSIGN_OR_RETURN(prepared.access, Access::Load(config));
  FK20_ASSIGN_OR_RETURN(prepared.backend, start_backend(config));
  return prepared;
}

// Tables can take minutes to build, and until they are built there is nothing to drain.
absl::StatusOr<Prepared> PrepareUnlessStopped(const Config& config,
                                              const BackendFactory& start_backend) {
  auto prepared = std::async(std::launch::async, [&] { return Prepare(config, start_backend); });
  for (bool done = false; !done;) {
    done = prepared.wait_for(absl::ToChronoMilliseconds(kTick)) == std::future_status::ready;
    for (Signal signal; (signal = NextSignal(absl::ZeroDuration())) != Signal::kNone;) {
      if (signal != Signal::kStop) continue;
      Log(LogLevel::kInfo, "stopped before it was ready");
      FlushLog();
      std::_Exit(config.check_config ? EXIT_FAILURE : EXIT_SUCCESS);
    }
  }
  return prepared.get();
}

absl::Status Run(const Config& config, const BackendFactory& start_backend) {
  for (const std::string& warning : config.warnings) Log(LogLevel::kWarning, warning);
  const PortShares ports = ShareDescriptors(config);
  FK20_ASSIGN_OR_RETURN(Prepared prepared, PrepareUnlessStopped(config, start_backend));
  if (config.check_config) {
    std::cout << "the configuration is valid\n";
    return absl::OkStatus();
  }

  Server server(config, std::move(prepared.backend), std::move(prepared.access));
  FK20_RETURN_IF_ERROR(server.Listen(ports));
  server.Run();
  Log(LogLevel::kInfo, "stopped");
  // Should a sampled self-check hang now, the default action of SIGALRM ends the process.
  alarm(30);
  return absl::OkStatus();
}

}  // namespace

int Serve(int argc, char** argv, const BackendFactory& start_backend) {
  const absl::StatusOr<Config> config = ParseFlags(argc, argv);
  if (!config.ok()) {
    std::cerr << "fk20d: " << config.status().message() << "\n";
    return kExitUsage;
  }
  PrepareProcess();
  StartLogging(config->log_format, config->log_level);
  const absl::Status status = Run(*config, start_backend);
  if (!status.ok()) Log(LogLevel::kError, status.message());
  FlushLog();
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace fk20
