#include "kernels/device/cuda/kernel.cuh"
#include "kernels/stages/msm.h"

namespace fk20 {

// Its sum lies in shared memory.
template <>
inline constexpr uint32_t kBlocksPerMultiprocessor<SumTableEntries> = 4;

template struct Kernel<SumTableEntries>;

}  // namespace fk20
