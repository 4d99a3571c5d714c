#include "kernels/device/cuda/kernel.cuh"
#include "kernels/stages/cells.h"
#include "kernels/stages/digits.h"
#include "kernels/stages/quotient.h"
#include "kernels/stages/recovery.h"
#include "kernels/stages/rows.h"

namespace fk20 {

template struct Kernel<InterpolateCells>;
template struct Kernel<EvaluateCells>;
template struct Kernel<InterpolateRows>;
template struct Kernel<EvaluateRows>;
template struct Kernel<RecodeScalars>;
template struct Kernel<TransposeDigits>;
template struct Kernel<EvaluateVanishing>;
template struct Kernel<DecodeRows>;
template struct Kernel<DivideByLinear>;

}  // namespace fk20
