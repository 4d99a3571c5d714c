#include "kernels/device/cuda/kernel.cuh"
#include "kernels/stages/msm.h"

namespace fk20 {

template struct Kernel<SumTableEntries>;

}  // namespace fk20
