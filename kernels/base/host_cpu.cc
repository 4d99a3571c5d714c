#include "kernels/base/host_cpu.h"

namespace fk20 {

absl::Status CheckHostCpu() {
  if (__builtin_cpu_supports("adx") && __builtin_cpu_supports("bmi2")) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "this CPU lacks the ADX and BMI2 instructions, which Intel has had since Broadwell and AMD "
      "since Zen; in a virtual machine, pass the host's CPU model through");
}

}  // namespace fk20
