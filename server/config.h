// What an operator can set. The flags in flags.cc say what each field means.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "kernels/engine.h"
#include "server/address.h"
#include "server/limits.h"
#include "server/telemetry/log.h"

namespace fk20 {

enum class EngineKind : uint8_t { kAuto, kCuda, kCpu };
enum class SelfCheck : uint8_t { kOff, kSample, kAll };

struct EngineConfig {
  EngineKind kind = EngineKind::kAuto;
  std::vector<int> devices;  // CUDA ordinals. Empty means every GPU.
  EngineOptions options;
};

// Each is a path, or empty.
struct TlsFiles {
  std::string cert;
  std::string key;
  std::string client_ca;
};

struct Config {
  Address listen;
  std::optional<Address> health_listen;
  std::optional<Address> metrics_listen;

  std::string setup;  // Empty means mainnet's.
  EngineConfig engine;
  SelfCheck self_check = SelfCheck::kSample;
  absl::Duration engine_timeout;  // Zero means the default for the engine's kind.

  Limits limits;
  absl::Duration max_connection_age;
  absl::Duration drain_timeout;

  TlsFiles tls;
  std::string token_file;

  LogFormat log_format = LogFormat::kText;
  LogLevel log_level = LogLevel::kInfo;
  bool check_config = false;

  std::vector<std::string> warnings;  // About the settings, for the log once it is open.
};

}  // namespace fk20
