#include "kernels/pipeline/claim_steps.h"

namespace fk20 {
namespace {

template <typename T>
void SumEachRun(Stream& stream, const ClaimCounts& counts, const Claim* claims, uint32_t width,
                T* values, const Mirror<T>& totals) {
  uint32_t stride = 1;
  do {
    stream.Launch(SumRuns<T>{counts.claims, width, stride, claims, values, totals.device});
    stride *= SumRuns<T>::kFanIn;
  } while (stride < counts.longest_run);
  totals.Download(stream, size_t{counts.runs} * width);
}

}  // namespace

ClaimBuffers::ClaimBuffers(Workspace& workspace, uint32_t l, size_t count, size_t runs)
    : claims(workspace.TakeMirror<Claim>(count)),
      weights(workspace.TakeMirror<Weight>(count)),
      cell_indices(workspace.TakeMirror<uint16_t>(count)),
      values(workspace.TakeMirror<Fr::Bytes>(count * l)),
      compressed(workspace.TakeMirror<CompressedPoint>(2 * count)),
      points(workspace.Take<Affine>(2 * count)),
      terms(workspace.Take<G1>(count * WeighPoints::kTerms)),
      remainders(workspace.Take<Fr>(count * l)),
      out_of_range(workspace.TakeMirror<uint8_t>(count)),
      point_faults(workspace.TakeMirror<PointFault>(2 * count)),
      term_totals(workspace.TakeMirror<G1>(runs * WeighPoints::kTerms)),
      remainder_totals(workspace.TakeMirror<Fr>(runs * l)) {}

void SumPoints(Stream& stream, const ClaimBuffers& buffers, const ClaimCounts& counts) {
  const uint32_t count = counts.claims, points = count + counts.commitments;
  const Claim* claims = buffers.claims.Upload(stream, count);
  const Weight* weights = buffers.weights.Upload(stream, count);

  stream.Launch(DecodePoints{points, buffers.compressed.Upload(stream, points), buffers.points,
                             buffers.point_faults.device});
  stream.Launch(WeighPoints{count, claims, weights, buffers.points, buffers.terms});
  SumEachRun(stream, counts, claims, WeighPoints::kTerms, buffers.terms, buffers.term_totals);
  buffers.point_faults.Download(stream, points);
}

void SumRemainders(Stream& stream, const RootTables& roots, uint32_t l, const ClaimBuffers& buffers,
                   const ClaimCounts& counts) {
  const uint32_t count = counts.claims;
  stream.Launch(InterpolateCells{.roots = roots,
                                 .geometry = Geometry::ForCellSize(l),
                                 .inverse_of_l = Fr::FromInteger(l).Inverse(),
                                 .cells = count,
                                 .elements = buffers.values.Upload(stream, size_t{count} * l),
                                 .cell_indices = buffers.cell_indices.Upload(stream, count),
                                 .remainders = buffers.remainders,
                                 .out_of_range = buffers.out_of_range.device});
  stream.Launch(WeighRemainders{count, l, buffers.weights.device, buffers.remainders});
  SumEachRun(stream, counts, buffers.claims.device, l, buffers.remainders,
             buffers.remainder_totals);
  buffers.out_of_range.Download(stream, count);
}

}  // namespace fk20
