#include "kernels/cuda/kernel.cuh"
#include "kernels/fk20/cells.h"
#include "kernels/fk20/digits.h"
#include "kernels/fk20/quotient.h"
#include "kernels/fk20/recovery.h"
#include "kernels/fk20/rows.h"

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
