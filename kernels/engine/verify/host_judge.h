#pragma once

#include <memory>

#include "kernels/base/thread_pool.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/engine/verify/judge.h"
#include "kernels/engine/verify/pairing_check.h"

namespace fk20 {

// Verifies as suits a CPU: all of a call's claims go into two MSMs, a commitment that repeats is
// one term, and the cells of one index are added up before they are interpolated. Only if that
// fails is the same done for each verdict.
std::unique_ptr<Judge> NewHostJudge(const CpuCode& code, const PairingCheck& pairing_check,
                                    ThreadPool& pool);

}  // namespace fk20
