#pragma once

#include "kernels/base/status.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/engine/runtime/views.h"
#include "kernels/field/field.h"

namespace fk20 {

struct BlobEvaluation {
  Fr point, value;
};

// The opening that a claim amounts to: its challenge, and the blob's value there. The host works
// that out, since no pairing would catch a wrong value. The blob has the right size, and fails only
// for an element that is out of range.
Result<BlobEvaluation> EvaluateAtChallenge(const BlobView& claim, const CpuCode& code);

}  // namespace fk20
