#include "kernels/device/cuda/kernel.cuh"
#include "kernels/stages/compression.h"
#include "kernels/stages/layers.h"
#include "kernels/stages/msm.h"
#include "kernels/stages/table.h"

namespace fk20 {

template struct Kernel<CutTeeth>;
template struct Kernel<SeedTable>;
template struct Kernel<ExtendTable>;
template struct Kernel<FoldPoints>;
template struct Kernel<AddLayer>;
template struct Kernel<ScaleLayer>;
template struct Kernel<CompressPoints>;

}  // namespace fk20
