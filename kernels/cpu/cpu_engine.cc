#include "kernels/cpu/cpu_engine.h"

#include <chrono>
#include <cstdlib>
#include <string>

#include "kernels/device/cpu/cpu_device.h"
#include "kernels/engine/pipeline.h"
#include "kernels/status_macros.h"

namespace fk20 {

absl::StatusOr<std::unique_ptr<Engine>> NewCpuEngine(const std::shared_ptr<const Setup>& setup,
                                                     const EngineOptions& options) {
  const char* const forced = std::getenv("FK20_CPU_ISA");
  const std::string isa = options.cpu_isa.empty() && forced != nullptr ? forced : options.cpu_isa;
  FK20_ASSIGN_OR_RETURN(const CpuCode* const code, ChooseCpuCode(isa.empty() ? "auto" : isa));
  constexpr std::chrono::microseconds kBetweenStages(200);
  const auto pool = std::make_shared<ThreadPool>(options.threads, kBetweenStages);
  return NewPipeline({.kind = "cpu",
                      .pool = pool,
                      .device = NewCpuDevice(pool, *code),
                      .concurrency = options.cpu_lanes,
                      .default_table_bytes = size_t{256} << 20,
                      .verifies_on_host = code},
                     setup, options);
}

}  // namespace fk20
