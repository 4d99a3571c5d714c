// What the environment tells libfk20.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/client.h"
#include "client/remote.h"

namespace fk20::library {

// How far the service is believed.
enum class Trust : uint8_t {
  kNone,      // Its results are checked here.
  kProofs,    // Its results are taken as they come, and verification is done here.
  kVerdicts,  // It verifies too.
};

struct Settings {
  std::optional<client::RemoteOptions> service;
  Trust trust = Trust::kProofs;
  client::Priority priority = client::Priority::kNormal;
  // Once it has passed, calls stay away from the service, so it is all that an outage costs.
  absl::Duration timeout = absl::Milliseconds(1500);
  int threads = 0;
  size_t table_mib = 0;  // 0 is the engine's default; beside a service it becomes less.
  std::string cpu_isa = "auto";
};

// The values of the library's variables that are set and not empty, by name.
using Variables = std::map<std::string, std::string>;
Variables ReadVariables();

// Also reads the files that they name. An error names the variable.
absl::StatusOr<Settings> ParseSettings(const Variables& variables);

}  // namespace fk20::library
