#include "kernels/cuda/kernel.cuh"
#include "kernels/fk20/claims.h"

namespace fk20 {

template struct Kernel<DecodePoints>;
template struct Kernel<WeighPoints>;
template struct Kernel<WeighRemainders>;
template struct Kernel<SumRuns<Fr>>;
template struct Kernel<SumRuns<G1>>;

}  // namespace fk20
