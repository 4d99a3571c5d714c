#include "kernels/cpu/cpu_engine.h"

#include <utility>

#include "kernels/doors/doors.h"

namespace fk20 {

absl::StatusOr<std::unique_ptr<Engine>> NewCpuEngine(const std::shared_ptr<const Setup>& setup,
                                                     const EngineOptions& options) {
  FK20_ASSIGN_OR_RETURN(Hardware cores, ToAbsl(CpuHardware(options)));
  return NewPipeline(std::move(cores), setup, options);
}

}  // namespace fk20
