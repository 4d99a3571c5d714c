// What the environment tells libfk20.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "client/c/fk20_transport.h"
#include "kernels/device/cpu/cpu_code.h"

namespace fk20::library {

// How far the service is believed.
enum class Trust : uint8_t {
  kNone,    // Its results are checked here.
  kProofs,  // Its proofs are taken as they come. Commitments are checked, and verdicts given, here.
  kVerdicts,  // It verifies too.
};
inline constexpr std::string_view kTrustNames[] = {"none", "proofs", "verdicts"};

// Whose arithmetic decides.
enum class Verifier : uint8_t { kFast, kReference, kBoth };
inline constexpr std::string_view kVerifierNames[] = {"fast", "reference", "both"};

struct Settings {
  std::string server;  // Empty if there is none, or if a setting for it is wrong.
  std::string transport, token;
  bool tls = false;
  std::string tls_ca, tls_cert, tls_key, tls_server_name;
  Fk20Priority priority = FK20_PRIORITY_NORMAL;
  // Once it has passed, calls stay away from the service, so it is all that an outage costs.
  std::chrono::nanoseconds timeout = std::chrono::milliseconds(1500);
  Trust trust = Trust::kProofs;

  Verifier verifier = Verifier::kFast;
  size_t threads = 0;
  size_t table_mib = 0;  // 0 is the engine's default.
  const CpuCode* cpu_code = &QuickestCode();

  std::string metrics_file;
  bool announces = false;               // The load prints its line.
  std::vector<std::string> complaints;  // One line for each variable that cannot be right.
};

// The variables that start with FK20_ and are not empty, by name.
using Variables = std::map<std::string, std::string>;
Variables ReadVariables();

bool WantsSilence(const Variables& variables);

// Also reads the files that they name.
Settings ParseSettings(const Variables& variables);

}  // namespace fk20::library
