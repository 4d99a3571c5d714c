#include "kernels/device/cuda/kernel.cuh"
#include "kernels/stages/claims.h"

namespace fk20 {

template struct Kernel<DecompressPoints>;
template struct Kernel<WeighAndCheck>;
template struct Kernel<WeighRemainders>;
template struct Kernel<SumScalarRuns>;
template struct Kernel<SumPointRuns>;

}  // namespace fk20
