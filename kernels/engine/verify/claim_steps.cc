#include "kernels/engine/verify/claim_steps.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "kernels/base/status.h"
#include "kernels/curve/blst_interop.h"
#include "kernels/engine/runtime/fold_steps.h"

namespace fk20 {
namespace {

template <typename Sum, typename T>
void SumEachRun(Stream& stream, const ClaimCounts& counts, const Claim* claims, uint32_t width,
                T* values, T* totals) {
  uint32_t stride = 1;
  do {
    stream.Launch(Sum{{counts.claims, width, stride, claims, values, totals}});
    stride *= Sum::kFanIn;
  } while (stride < counts.longest_run);
}

}  // namespace

Fr RandomScalar(const Seed& seed, uint64_t stream) {
  Fr::Number number;
  seed.Fill(stream, std::as_writable_bytes(std::span(&number, 1)));
  return Fr::Reduce(number);
}

Result<ClaimResident> ClaimResident::Create(Arena& arena, Stream& stream, const RootTables& roots,
                                            const TrustedSetup& setup) {
  std::vector<Affine> powers;
  for (const blst_p1_affine& power : setup.g1().first(std::ranges::max(kCellSizes))) {
    powers.push_back(FromBlst(power));
  }
  FK20_ASSIGN_OR_RETURN(const Affine* const copy, arena.Copy<Affine>(stream, powers));

  const std::optional<Seed> seed = Seed::FromSystem();
  if (!seed) return Error(Code::kUnavailable, "the system's random number generator failed");
  const Fr delta = RandomScalar(*seed, 0);
  blst_p1 product;
  blst_p1_mult(&product, blst_p1_generator(), ToBlst(delta).b, kScalarBits);
  FK20_ASSIGN_OR_RETURN(const Affine* const offset,
                        arena.Copy<Affine>(stream, {{FromBlst(product)}}));
  return ClaimResident{arena.device().shape(), roots, copy, offset, delta};
}

ClaimBuffers::ClaimBuffers(Workspace& workspace, const DeviceShape& shape, uint32_t l,
                           uint32_t count, uint32_t runs)
    : l(l),
      commits_remainders(runs * l <= shape.teams()),
      claims(workspace.TakeMirror<Claim>(count)),
      weights(workspace.TakeMirror<Weight>(count)),
      cell_indices(workspace.TakeMirror<uint16_t>(count)),
      values(workspace.TakeMirror<Fr::Bytes>(size_t{count} * l)),
      compressed(workspace.TakeMirror<CompressedPoint>(size_t{2} * count)),
      points(workspace.Take<Affine>(size_t{2} * count)),
      terms(workspace.Take<G1>(size_t{count} * WeighPoints::kTerms)),
      remainders(workspace.Take<Fr>(size_t{count} * l)),
      remainder_terms(workspace.Take<G1>(shape.teams())),
      out_of_range(workspace.TakeMirror<uint8_t>(count)),
      point_faults(workspace.TakeMirror<PointFault>(size_t{2} * count)),
      term_totals(workspace.TakeMirror<G1>(size_t{runs} * WeighPoints::kTerms)),
      remainder_totals(workspace.TakeMirror<Fr>(size_t{runs} * l)),
      remainder_commitments(workspace.TakeMirror<G1>(runs)) {}

void DecompressClaims(Stream& stream, const ClaimBuffers& buffers, const ClaimCounts& counts) {
  const uint32_t points = counts.claims + counts.commitments;
  stream.Launch(DecompressPoints{points, buffers.compressed.Upload(stream, points), buffers.points,
                                 buffers.point_faults.device});
}

void SumClaims(Stream& stream, const ClaimResident& resident, const ClaimBuffers& buffers,
               const ClaimCounts& counts, const Fr& beta) {
  const uint32_t count = counts.claims, l = buffers.l;
  const Claim* claims = buffers.claims.Upload(stream, count);
  const Weight* weights = buffers.weights.Upload(stream, count);
  stream.Launch(InterpolateCells{.roots = resident.roots,
                                 .geometry = Geometry::ForCellSize(l),
                                 .inverse_of_l = Fr::FromInteger(l).Inverse(),
                                 .cells = count,
                                 .elements = buffers.values.Upload(stream, size_t{count} * l),
                                 .cell_indices = buffers.cell_indices.Upload(stream, count),
                                 .remainders = buffers.remainders,
                                 .out_of_range = buffers.out_of_range.device,
                                 .offset = beta});
  stream.Launch(WeighRemainders{count, l, weights, buffers.remainders});
  SumEachRun<SumScalarRuns>(stream, counts, claims, l, buffers.remainders,
                            buffers.remainder_totals.device);

  // A fold of one layer launches nothing, so those terms go straight to their place.
  G1* const commitments = buffers.remainder_commitments.device;
  const WeighPowers powers = {.runs = buffers.commits_remainders ? counts.runs : 0,
                              .l = l,
                              .remainders = buffers.remainder_totals.device,
                              .powers = resident.powers,
                              .terms = l == 1 ? commitments : buffers.remainder_terms};
  const WeighPoints points = {
      count, claims, weights, buffers.points, resident.commitment_offset, buffers.terms};
  const CheckSubgroup check = {count + counts.commitments, buffers.compressed.device,
                               buffers.points, buffers.point_faults.device};
  stream.Launch(WeighAndCheck{{points, {powers, check}}});
  SumEachRun<SumPointRuns>(stream, counts, claims, WeighPoints::kTerms, buffers.terms,
                           buffers.term_totals.device);
  if (buffers.commits_remainders) {
    FoldPoints fold = {.count = counts.runs,
                       .stride = counts.runs,
                       .layers = l,
                       .points = buffers.remainder_terms,
                       .totals = commitments};
    Fold(stream, resident.shape, fold, l);
    buffers.remainder_commitments.Download(stream, counts.runs);
  } else {
    buffers.remainder_totals.Download(stream, size_t{counts.runs} * l);
  }
  buffers.term_totals.Download(stream, size_t{counts.runs} * WeighPoints::kTerms);
  buffers.point_faults.Download(stream, count + counts.commitments);
  buffers.out_of_range.Download(stream, count);
}

}  // namespace fk20
