#include "kernels/cuda/kernel.cuh"
#include "kernels/fk20/msm.h"

namespace fk20 {

template struct Kernel<SumTableEntries>;

}  // namespace fk20
