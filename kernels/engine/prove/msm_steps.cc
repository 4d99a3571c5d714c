#include "kernels/engine/prove/msm_steps.h"

#include <algorithm>
#include <bit>

#include "kernels/engine/runtime/fold_steps.h"

namespace fk20 {
namespace {

// The sums are cut into parts until there are so many waves of threads that the last matters
// little, or until a part would be too short to be worth folding.
constexpr uint32_t kEnoughWaves = 8, kLeastPicks = 6;
// A lone blob's sums fit in one launch.
constexpr size_t kLeastSums = 16384;

}  // namespace

MsmBuffers::MsmBuffers(Workspace& workspace, const DeviceShape& shape, size_t terms)
    : most_sums(std::max({terms / 4, size_t{4} * kEnoughWaves * shape.threads, kLeastSums})) {
  static_assert(4 * sizeof(CombScalar) <= sizeof(G1));
  digits = workspace.Take<uint32_t>(terms * sizeof(CombScalar) / sizeof(uint32_t));
  sums = workspace.Take<G1>(most_sums);
}

void RunMsms(Stream& stream, const Resident& resident, const MsmBuffers& buffers,
             const Msms& msms) {
  const Comb& comb = resident.table.comb;
  const uint32_t rows = msms.count * msms.blobs;
  auto* scalars = reinterpret_cast<CombScalar*>(buffers.sums);
  stream.Launch(RecodeScalars{resident.geometry, msms.count, msms.blobs, msms.factors,
                              msms.remainders, scalars});
  stream.Launch(TransposeDigits{comb, rows, scalars, buffers.digits});

  // As many steps at a time as there is room for, from the top.
  SumTableEntries sum = {
      .table = resident.table,
      .msms = msms.count,
      .blobs = msms.blobs,
      .first_step = comb.steps(),
      .steps = std::min<uint32_t>(comb.steps(), std::bit_floor(buffers.most_sums / rows)),
      .parts = 1,
      .digits = buffers.digits,
      .sums = buffers.sums};
  while (sum.extent().items() < kEnoughWaves * resident.shape.threads &&
         comb.picks() >= 2 * sum.parts * kLeastPicks) {
    sum.parts *= 2;
  }
  const uint32_t results = msms.added_up ? msms.blobs : rows;
  for (bool resume = false; sum.first_step > 0; resume = true) {
    sum.first_step -= sum.steps;
    stream.Launch(sum);
    FoldPoints fold = {.count = results,
                       .stride = results,
                       .layers = sum.extent().items() / results,
                       .doublings = 0,
                       .points = buffers.sums,
                       .totals = msms.results,
                       .resume = resume};
    Fold(stream, resident.shape, fold, fold.layers / sum.steps);
    fold.doublings = 1;
    Fold(stream, resident.shape, fold, sum.steps);
  }
}

}  // namespace fk20
