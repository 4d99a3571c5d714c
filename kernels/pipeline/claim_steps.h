// The stages of fk20/claims.h, strung together for one batch.
#pragma once

#include <cstdint>

#include "kernels/device/device.h"
#include "kernels/pipeline/lanes.h"

namespace fk20 {

struct ClaimBuffers {
  // There are at most as many runs, and as many different commitments, as claims.
  ClaimBuffers(Workspace& workspace, uint32_t l, size_t claims, size_t runs);

  // In.
  Mirror<Claim> claims;
  Mirror<Weight> weights;
  Mirror<uint16_t> cell_indices;
  Mirror<Fr::Bytes> values;            // [claim][l]
  Mirror<CompressedPoint> compressed;  // The proofs, then the commitments.

  Affine* points;
  G1* terms;
  Fr* remainders;

  // Out.
  Mirror<uint8_t> out_of_range;
  Mirror<PointFault> point_faults;
  Mirror<G1> term_totals;
  Mirror<Fr> remainder_totals;
};

struct ClaimCounts {
  uint32_t claims = 0, commitments = 0, runs = 0, longest_run = 0;
};

// These queue the work, from the buffers' inputs to their outputs. Only the second reads `values`,
// which can be filled while the first runs.
void SumPoints(Stream& stream, const ClaimBuffers& buffers, const ClaimCounts& counts);
void SumRemainders(Stream& stream, const RootTables& roots, uint32_t l, const ClaimBuffers& buffers,
                   const ClaimCounts& counts);

}  // namespace fk20
