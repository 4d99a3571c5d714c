// The stages of stages/claims.h, strung together for one batch.
#pragma once

#include <cstdint>

#include "kernels/base/seed.h"
#include "kernels/base/status.h"
#include "kernels/device/arena.h"
#include "kernels/engine/runtime/lanes.h"
#include "kernels/setup/trusted_setup.h"

namespace fk20 {

Fr RandomScalar(const Seed& seed, uint64_t stream);

// What stays on a device for verifying.
struct ClaimResident {
  // Queues its work on `stream`: wait for it before use.
  static Result<ClaimResident> Create(Arena& arena, Stream& stream, const RootTables& roots,
                                      const TrustedSetup& setup);

  DeviceShape shape;
  RootTables roots;
  const Affine* powers;  // Of τ, as many as the largest cell has elements.

  // The secret point of stages/claims.h, δ [1], and δ.
  const Affine* commitment_offset;
  Fr delta;
};

struct ClaimBuffers {
  // There are at most as many runs, and as many different commitments, as claims.
  ClaimBuffers(Workspace& workspace, const DeviceShape& shape, uint32_t l, uint32_t claims,
               uint32_t runs);

  uint32_t l;
  // A small batch leaves the device room to find each run's [I(τ)], at no cost in time.
  bool commits_remainders;

  // In.
  Mirror<Claim> claims;
  Mirror<Weight> weights;
  Mirror<uint16_t> cell_indices;
  Mirror<Fr::Bytes> values;            // [claim][l]
  Mirror<CompressedPoint> compressed;  // The proofs, then the commitments.

  Affine* points;
  G1* terms;
  Fr* remainders;
  G1* remainder_terms;

  // Out.
  Mirror<uint8_t> out_of_range;
  Mirror<PointFault> point_faults;
  Mirror<G1> term_totals;
  Mirror<Fr> remainder_totals;
  Mirror<G1> remainder_commitments;  // If `commits_remainders`.
};

struct ClaimCounts {
  uint32_t claims = 0, commitments = 0, runs = 0, longest_run = 0;
};

// These queue the work, from the buffers' inputs to their outputs. Only the second reads `values`,
// which can be filled while the first runs.
void DecompressClaims(Stream& stream, const ClaimBuffers& buffers, const ClaimCounts& counts);
// `beta` is added to each remainder. It must be new, or an earlier batch's remainders would pass.
void SumClaims(Stream& stream, const ClaimResident& resident, const ClaimBuffers& buffers,
               const ClaimCounts& counts, const Fr& beta);

}  // namespace fk20
