#pragma once

#include <variant>

#include "kernels/stages/cells.h"
#include "kernels/stages/claims.h"
#include "kernels/stages/compression.h"
#include "kernels/stages/digits.h"
#include "kernels/stages/layers.h"
#include "kernels/stages/msm.h"
#include "kernels/stages/quotient.h"
#include "kernels/stages/recovery.h"
#include "kernels/stages/rows.h"
#include "kernels/stages/table.h"

namespace fk20 {

// Everything that a device can be asked to run.
using Stage = std::variant<InterpolateCells, EvaluateCells, InterpolateRows, EvaluateRows,
                           RecodeScalars, TransposeDigits, EvaluateVanishing, DecodeRows,
                           DivideByLinear, CutTeeth, SeedTable, ExtendTable, SumTableEntries,
                           FoldPoints, AddLayer, ScaleLayer, CompressPoints, DecompressPoints,
                           WeighAndCheck, WeighRemainders, SumScalarRuns, SumPointRuns>;

}  // namespace fk20
