#pragma once

#include <variant>

#include "kernels/fk20/cells.h"
#include "kernels/fk20/claims.h"
#include "kernels/fk20/compression.h"
#include "kernels/fk20/digits.h"
#include "kernels/fk20/layers.h"
#include "kernels/fk20/msm.h"
#include "kernels/fk20/quotient.h"
#include "kernels/fk20/recovery.h"
#include "kernels/fk20/rows.h"
#include "kernels/fk20/table.h"

namespace fk20 {

// Everything that a device can be asked to run.
using Stage = std::variant<InterpolateCells, EvaluateCells, InterpolateRows, EvaluateRows,
                           RecodeScalars, TransposeDigits, EvaluateVanishing, DecodeRows,
                           DivideByLinear, CutTeeth, SeedTable, ExtendTable, SumTableEntries,
                           FoldPoints, AddLayer, ScaleLayer, CompressPoints, DecompressPoints,
                           WeighAndCheck, WeighRemainders, SumScalarRuns, SumPointRuns>;

}  // namespace fk20
