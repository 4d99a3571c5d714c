#include "kernels/cuda/kernel.cuh"
#include "kernels/fk20/compression.h"
#include "kernels/fk20/layers.h"
#include "kernels/fk20/msm.h"
#include "kernels/fk20/table.h"

namespace fk20 {

template struct Kernel<CutTeeth>;
template struct Kernel<SeedTable>;
template struct Kernel<ExtendTable>;
template struct Kernel<FoldPoints>;
template struct Kernel<AddLayer>;
template struct Kernel<ScaleLayer>;
template struct Kernel<CompressPoints>;

}  // namespace fk20
