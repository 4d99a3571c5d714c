#include "server/flags.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <initializer_list>
#include <iostream>
#include <span>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/reflection.h"
#include "absl/flags/usage.h"
#include "absl/flags/usage_config.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "fk20_version.h"
#include "kernels/status_macros.h"
#include "server/environment.h"

ABSL_FLAG(std::string, listen, "127.0.0.1:50051",
          "Where to serve gRPC: HOST:PORT or unix:PATH. Port 0 picks a free one.");
ABSL_FLAG(std::string, health_listen, "",
          "Also serve gRPC health here, alone and in plaintext, for probes.");
ABSL_FLAG(std::string, metrics_listen, "", "Serve Prometheus metrics at http://HOST:PORT/metrics.");

ABSL_FLAG(std::string, engine, "auto", "cuda, cpu, or auto: cuda if a GPU is usable.");
ABSL_FLAG(std::string, devices, "0", "The GPUs that get an engine: ordinals such as 0,1, or all.");
ABSL_FLAG(std::string, cell_sizes, "64", "Field elements per cell to serve, from 64,32,16.");
ABSL_FLAG(std::string, setup, "",
          "A trusted setup in c-kzg's text form or as JSON, in place of mainnet's.");
ABSL_FLAG(
    uint32_t, table_mib, 0,
    "The most memory for each engine's tables. 0 stays within half a GPU, or 256 MiB of RAM.");
ABSL_FLAG(uint16_t, threads, 0, "Host threads of each engine. 0 means one for each core.");
ABSL_FLAG(std::string, self_check, "sample",
          "Verify the engine's proofs, and exit on a false one: off, sample or all.");
ABSL_FLAG(absl::Duration, engine_timeout, absl::ZeroDuration(),
          "Exit if a batch takes this long. 0 means 10s on a GPU and 2m on the CPU.");

ABSL_FLAG(uint64_t, max_blobs_per_request, fk20::Limits().max_blobs_per_request,
          "Blobs in a request, or in a job of a stream.");
ABSL_FLAG(uint64_t, max_cells_per_request, fk20::Limits().max_cells_per_request,
          "Cells in a VerifyCells request.");
ABSL_FLAG(uint64_t, max_openings_per_request, fk20::Limits().max_openings_per_request,
          "Openings in a VerifyOpenings request.");
ABSL_FLAG(uint64_t, max_response_bytes, fk20::Limits().max_response_bytes,
          "The size of a Prove or Recover reply. Stream has no such limit.");
ABSL_FLAG(uint64_t, max_queued_blobs, fk20::Limits().max_queued_blobs,
          "Blobs that may wait at a request's priority or above.");
ABSL_FLAG(uint64_t, max_buffer_mib, fk20::Limits().max_buffer_mib,
          "Memory for accepted requests and their unsent replies.");
ABSL_FLAG(uint64_t, max_calls, fk20::Limits().max_calls, "Calls in flight.");
ABSL_FLAG(uint64_t, max_connections, fk20::Limits().max_connections, "Open connections.");
ABSL_FLAG(absl::Duration, stall_timeout, fk20::Limits().stall_timeout,
          "Cancel a call whose caller takes this long to send its request or read a reply.");
ABSL_FLAG(absl::Duration, max_connection_age, absl::Minutes(10),
          "Ask clients to reconnect after this long, so they find new replicas. inf means never.");
ABSL_FLAG(absl::Duration, drain_timeout, absl::Seconds(30),
          "How long accepted work may take to finish after SIGTERM.");

ABSL_FLAG(std::string, tls_cert, "", "Serve TLS with this PEM certificate chain.");
ABSL_FLAG(std::string, tls_key, "", "The PEM private key of --tls_cert.");
ABSL_FLAG(std::string, tls_client_ca, "", "Require client certificates signed by this PEM CA.");
ABSL_FLAG(std::string, token_file, "", "Require one of this file's bearer tokens, one to a line.");
ABSL_FLAG(bool, allow_unauthenticated, false,
          "Listen beyond loopback with neither client certificates nor tokens.");

ABSL_FLAG(std::string, log_format, "text", "text or json.");
ABSL_FLAG(std::string, log_level, "info", "debug (adds each failed call), info, warning or error.");
ABSL_FLAG(bool, check_config, false, "Validate the flags and the files they name, then exit.");

namespace fk20 {
namespace {

constexpr std::string_view kUsage = R"(usage: fk20d [--FLAG=VALUE...]

Serves Ethereum KZG commitments, cell proofs, recovery and verification over gRPC, from a GPU or
the CPU. Each --flag can also be set as FK20_FLAG in the environment; the command line wins.
)";

// The flags above, by name, without those of the libraries.
FlagsByName OwnFlags() {
  const std::string file = absl::GetFlagReflectionHandle(FLAGS_listen).Filename();
  FlagsByName flags;
  for (const auto& [name, flag] : absl::GetAllFlags()) {
    if (flag->Filename() == file) flags.emplace(name, flag);
  }
  return flags;
}

// Abseil's own help lists source files, and exits with an error.
void PrintHelp() {
  std::cout << kUsage << "\n";
  for (const auto& [name, flag] : OwnFlags()) {
    std::cout << absl::StrFormat("  --%s=%s\n      %s\n", name, flag->DefaultValue(), flag->Help());
  }
  std::cout << "  --help, --version\n";
}

// Abseil reports a flag that it cannot parse, and exits with 1. A service manager would take that
// for a fault, and restart the server for ever.
std::vector<char*> ParseCommandLine(int argc, char** argv) {
  static bool parsing = true;
  const auto correct_status = [](int status, void*) {
    if (!parsing || status == EXIT_SUCCESS) return;
    std::cout.flush();
    std::_Exit(kExitUsage);
  };
  on_exit(correct_status, nullptr);
  std::vector<char*> rest = absl::ParseCommandLine(argc, argv);
  parsing = false;
  return rest;
}

template <typename T>
absl::Status Refuse(const absl::Flag<T>& flag, std::string_view cause) {
  const absl::CommandLineFlag& handle = absl::GetFlagReflectionHandle(flag);
  return absl::InvalidArgumentError(
      absl::StrFormat("--%s=%s: %s", handle.Name(), handle.CurrentValue(), cause));
}

// `names` are in the order of the enumerators.
template <typename Enum>
absl::StatusOr<Enum> Choice(const absl::Flag<std::string>& flag,
                            std::initializer_list<std::string_view> names) {
  const auto* found = std::ranges::find(names, absl::GetFlag(flag));
  if (found == names.end()) return Refuse(flag, "expected one of " + absl::StrJoin(names, ", "));
  return static_cast<Enum>(found - names.begin());
}

absl::StatusOr<size_t> Count(const absl::Flag<uint64_t>& flag, uint64_t most) {
  const uint64_t value = absl::GetFlag(flag);
  if (value < 1 || value > most) return Refuse(flag, absl::StrCat("expected 1 to ", most));
  return value;
}

absl::StatusOr<absl::Duration> AtLeast(const absl::Flag<absl::Duration>& flag,
                                       absl::Duration least) {
  const absl::Duration value = absl::GetFlag(flag);
  if (value < least) return Refuse(flag, "expected at least " + absl::FormatDuration(least));
  return value;
}

template <typename T>
absl::StatusOr<std::vector<T>> DistinctNumbers(const absl::Flag<std::string>& flag) {
  std::vector<T> numbers;
  for (const std::string_view text : absl::StrSplit(absl::GetFlag(flag), ',')) {
    int number = 0;
    if (!absl::SimpleAtoi(text, &number) || number < 0) {
      return Refuse(flag, "expected numbers with commas between them");
    }
    if (std::ranges::count(numbers, static_cast<T>(number)) != 0) {
      return Refuse(flag, absl::StrCat(number, " is repeated"));
    }
    numbers.push_back(static_cast<T>(number));
  }
  return numbers;
}

absl::StatusOr<Address> ReadAddress(const absl::Flag<std::string>& flag) {
  absl::StatusOr<Address> address = Address::Parse(absl::GetFlag(flag));
  if (!address.ok()) return Refuse(flag, address.status().message());
  return address;
}

absl::Status ReadAddresses(Config& config) {
  FK20_ASSIGN_OR_RETURN(config.listen, ReadAddress(FLAGS_listen));
  if (!absl::GetFlag(FLAGS_health_listen).empty()) {
    FK20_ASSIGN_OR_RETURN(config.health_listen, ReadAddress(FLAGS_health_listen));
  }
  if (!absl::GetFlag(FLAGS_metrics_listen).empty()) {
    FK20_ASSIGN_OR_RETURN(const Address address, ReadAddress(FLAGS_metrics_listen));
    if (address.is_unix()) return Refuse(FLAGS_metrics_listen, "expected HOST:PORT");
    config.metrics_listen = address;
  }
  return absl::OkStatus();
}

absl::Status ReadEngine(EngineConfig& engine) {
  FK20_ASSIGN_OR_RETURN(engine.kind, Choice<EngineKind>(FLAGS_engine, {"auto", "cuda", "cpu"}));
  if (absl::GetFlag(FLAGS_devices) != "all") {
    FK20_ASSIGN_OR_RETURN(engine.devices, DistinctNumbers<int>(FLAGS_devices));
  }
  FK20_ASSIGN_OR_RETURN(engine.options.cell_sizes, DistinctNumbers<uint32_t>(FLAGS_cell_sizes));
  for (const uint32_t size : engine.options.cell_sizes) {
    if (std::ranges::count(kCellSizes, size) == 0) {
      return Refuse(FLAGS_cell_sizes, "each must be one of " + absl::StrJoin(kCellSizes, ", "));
    }
  }
  engine.options.table_mib = absl::GetFlag(FLAGS_table_mib);
  engine.options.threads = absl::GetFlag(FLAGS_threads);
  return absl::OkStatus();
}

// The upper bounds keep every message within protobuf's 2 GiB.
absl::Status ReadLimits(Limits& limits) {
  FK20_ASSIGN_OR_RETURN(limits.max_blobs_per_request, Count(FLAGS_max_blobs_per_request, 4096));
  FK20_ASSIGN_OR_RETURN(limits.max_cells_per_request, Count(FLAGS_max_cells_per_request, 1 << 19));
  FK20_ASSIGN_OR_RETURN(limits.max_openings_per_request,
                        Count(FLAGS_max_openings_per_request, 1 << 19));
  FK20_ASSIGN_OR_RETURN(limits.max_response_bytes, Count(FLAGS_max_response_bytes, INT_MAX));
  FK20_ASSIGN_OR_RETURN(limits.max_queued_blobs, Count(FLAGS_max_queued_blobs, INT_MAX));
  FK20_ASSIGN_OR_RETURN(limits.max_buffer_mib, Count(FLAGS_max_buffer_mib, INT_MAX));
  FK20_ASSIGN_OR_RETURN(limits.max_calls, Count(FLAGS_max_calls, 1 << 20));
  FK20_ASSIGN_OR_RETURN(limits.max_connections, Count(FLAGS_max_connections, 1 << 20));
  FK20_ASSIGN_OR_RETURN(limits.stall_timeout, AtLeast(FLAGS_stall_timeout, absl::Seconds(1)));
  if (limits.max_queued_blobs < limits.max_blobs_per_request) {
    return Refuse(FLAGS_max_queued_blobs, absl::StrCat("must be at least --max_blobs_per_request=",
                                                       limits.max_blobs_per_request));
  }
  return absl::OkStatus();
}

absl::Status ReadAccess(Config& config) {
  config.tls = {.cert = absl::GetFlag(FLAGS_tls_cert),
                .key = absl::GetFlag(FLAGS_tls_key),
                .client_ca = absl::GetFlag(FLAGS_tls_client_ca)};
  config.token_file = absl::GetFlag(FLAGS_token_file);
  if (config.tls.cert.empty() != config.tls.key.empty()) {
    return absl::InvalidArgumentError("--tls_cert and --tls_key go together");
  }
  if (!config.tls.client_ca.empty() && config.tls.cert.empty()) {
    return Refuse(FLAGS_tls_client_ca, "needs --tls_cert and --tls_key");
  }
  if (!config.listen.IsLocal() && config.tls.client_ca.empty() && config.token_file.empty() &&
      !absl::GetFlag(FLAGS_allow_unauthenticated)) {
    return Refuse(FLAGS_listen,
                  "other hosts can reach this address, so set --token_file or --tls_client_ca, or "
                  "else --allow_unauthenticated");
  }
  return absl::OkStatus();
}

absl::StatusOr<Config> ReadConfig() {
  Config config;
  FK20_RETURN_IF_ERROR(ReadAddresses(config));
  FK20_RETURN_IF_ERROR(ReadEngine(config.engine));
  FK20_RETURN_IF_ERROR(ReadLimits(config.limits));
  FK20_RETURN_IF_ERROR(ReadAccess(config));
  config.setup = absl::GetFlag(FLAGS_setup);
  config.check_config = absl::GetFlag(FLAGS_check_config);
  FK20_ASSIGN_OR_RETURN(config.self_check,
                        Choice<SelfCheck>(FLAGS_self_check, {"off", "sample", "all"}));
  FK20_ASSIGN_OR_RETURN(config.engine_timeout, AtLeast(FLAGS_engine_timeout, absl::ZeroDuration()));
  FK20_ASSIGN_OR_RETURN(config.drain_timeout, AtLeast(FLAGS_drain_timeout, absl::ZeroDuration()));
  FK20_ASSIGN_OR_RETURN(config.max_connection_age,
                        AtLeast(FLAGS_max_connection_age, absl::Seconds(1)));
  FK20_ASSIGN_OR_RETURN(config.log_format, Choice<LogFormat>(FLAGS_log_format, {"text", "json"}));
  FK20_ASSIGN_OR_RETURN(config.log_level,
                        Choice<LogLevel>(FLAGS_log_level, {"debug", "info", "warning", "error"}));
  return config;
}

}  // namespace

absl::StatusOr<Config> ParseFlags(int argc, char** argv) {
  for (const std::string_view argument : std::span(argv, argc)) {
    if (argument == "--help" || argument == "-help" || argument == "-h") {
      PrintHelp();
      std::exit(EXIT_SUCCESS);  // NOLINT(concurrency-mt-unsafe): no thread has started.
    }
  }
  absl::FlagsUsageConfig usage;
  usage.version_string = [] { return absl::StrCat("fk20d ", kVersion, "\n"); };
  absl::SetFlagsUsageConfig(usage);
  absl::SetProgramUsageMessage(kUsage);

  FK20_ASSIGN_OR_RETURN(std::vector<StrayVariable> strays, ReadEnvironment(OwnFlags()));
  if (const std::vector<char*> rest = ParseCommandLine(argc, argv); rest.size() > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("unexpected argument ", rest[1], "; try --help"));
  }
  FK20_ASSIGN_OR_RETURN(Config config, ReadConfig());
  for (const StrayVariable& stray : strays) {
    if (config.check_config && !stray.probably.empty()) {
      return absl::InvalidArgumentError(absl::CHexEscape(stray.Describe()));
    }
    config.warnings.push_back(stray.Describe());
  }
  return config;
}

}  // namespace fk20
