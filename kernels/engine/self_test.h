#pragma once

#include "kernels/base/status.h"
#include "kernels/engine/prove/prover.h"
#include "kernels/engine/verify/judge.h"
#include "kernels/setup/trusted_setup.h"

namespace fk20 {

// Proves a known blob, alone and in a batch that fills a warp, and checks the results by pairings,
// which works for any setup. For the mainnet setup it also compares them with c-kzg-4844's.
Status SelfTest(const Prover& prover, const Judge& judge, const TrustedSetup& setup);

}  // namespace fk20
