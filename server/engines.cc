#include "server/engines.h"

#include <algorithm>
#include <future>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "kernels/cpu/cpu_engine.h"
#include "kernels/cuda/cuda_engine.h"
#include "kernels/setup/setup.h"
#include "kernels/status_macros.h"
#include "server/telemetry/log.h"

namespace fk20 {
namespace {

// --table_mib may have been meant for a GPU, so a CPU engine that stands in takes no more than
// this.
constexpr size_t kMostStandInTableMib = 256;

using Engines = std::vector<std::unique_ptr<Engine>>;

absl::StatusOr<Engines> StartCudaEngines(const std::shared_ptr<const Setup>& setup,
                                         const EngineConfig& config) {
  FK20_ASSIGN_OR_RETURN(const int count, CountCudaDevices());
  std::vector<int> ordinals = config.devices;
  if (ordinals.empty()) {
    ordinals.resize(count);
    std::iota(ordinals.begin(), ordinals.end(), 0);
  }
  std::vector<std::future<absl::StatusOr<std::unique_ptr<Engine>>>> starting;
  for (const int ordinal : ordinals) {
    if (ordinal >= count) {
      return absl::InvalidArgumentError(
          absl::StrCat("--devices names GPU ", ordinal, ", but the last is GPU ", count - 1));
    }
    starting.push_back(
        std::async(std::launch::async, NewCudaEngine, setup, config.options, ordinal));
  }
  Engines engines;
  for (auto& engine : starting) {
    FK20_ASSIGN_OR_RETURN(engines.emplace_back(), engine.get());
  }
  return engines;
}

}  // namespace

absl::StatusOr<Backend> StartEngines(const Config& config) {
  FK20_ASSIGN_OR_RETURN(const std::shared_ptr<const Setup> setup,
                        config.setup.empty() ? Setup::Mainnet() : Setup::Load(config.setup));
  Backend backend{.referee = NewReferee(), .setup_digest = setup->digest()};
  if (config.check_config) return backend;

  EngineOptions cpu_options = config.engine.options;
  if (config.engine.kind != EngineKind::kCpu) {
    absl::StatusOr<Engines> engines = StartCudaEngines(setup, config.engine);
    if (engines.ok()) {
      backend.engines = *std::move(engines);
      return backend;
    }
    // A wrong flag, or a GPU that is full or computes wrongly, is for the operator to see and not
    // to hide.
    const absl::Status& error = engines.status();
    if (!absl::IsFailedPrecondition(error)) return error;
    if (config.engine.kind == EngineKind::kCuda) {
      return absl::FailedPreconditionError(
          absl::StrCat("--engine=cuda cannot start: ", error.message()));
    }
    Log(LogLevel::kWarning, absl::StrCat("falling back to the CPU engine: ", error.message()));
    cpu_options.table_mib = std::min(cpu_options.table_mib, kMostStandInTableMib);
  }
  FK20_ASSIGN_OR_RETURN(backend.engines.emplace_back(), NewCpuEngine(setup, cpu_options));
  return backend;
}

}  // namespace fk20
