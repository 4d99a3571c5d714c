// verify_kzg_proof, which is the EVM's precompile. Clients take any error of it for a false proof,
// so it allocates nothing, waits for nothing, and fails only for its input.
#pragma once

#include <string_view>

#include "kernels/base/status.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/setup/trusted_setup.h"

namespace fk20 {

struct LoneFinding {
  bool holds = false;
  Refusal refusal;  // Its kind is kNone unless the input is malformed.

  bool operator==(const LoneFinding&) const = default;
};

// The arguments have the right sizes.
LoneFinding VerifyLoneOpening(const TrustedSetup& setup, const CpuCode& code,
                              std::string_view commitment, std::string_view z, std::string_view y,
                              std::string_view proof);

}  // namespace fk20
