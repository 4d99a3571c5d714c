#include "kernels/engine/verify/point_sums.h"

#include <algorithm>
#include <vector>

#include "kernels/base/bytes.h"
#include "kernels/engine/runtime/inputs.h"

namespace fk20 {
namespace {

constexpr size_t kLongestPointList = 1 + CellsPerBlob(std::ranges::min(kCellSizes));

// As many as take no longer than a batch may.
size_t PointsPerBatch(const DeviceShape& shape) {
  constexpr double kProductsPerPoint = 3200;
  const double points = shape.threads * shape.products_per_batch / kProductsPerPoint;
  return std::clamp<size_t>(static_cast<size_t>(points), kLongestPointList, 32768);
}

struct PointSumBuffers {
  PointSumBuffers(Workspace& workspace, size_t count, size_t length)
      : compressed(workspace.TakeMirror<CompressedPoint>(count)),
        weights(workspace.TakeMirror<Fr>(count)),
        points(workspace.Take<Affine>(count)),
        terms(workspace.Take<G1>(count)),
        faults(workspace.TakeMirror<PointFault>(count)),
        sums(workspace.TakeMirror<G1>(length)) {}

  // All but the sums are [list][place].
  Mirror<CompressedPoint> compressed;
  Mirror<Fr> weights;
  Affine* points;
  G1* terms;
  Mirror<PointFault> faults;
  Mirror<G1> sums;
};

void QueuePointSums(Stream& stream, const PointSumBuffers& buffers, uint32_t lists,
                    uint32_t length) {
  const uint32_t count = lists * length;
  const CompressedPoint* compressed = buffers.compressed.Upload(stream, count);
  stream.Launch(DecompressPoints{count, compressed, buffers.points, buffers.faults.device});
  // To that stage, the points are the powers and the weights one long remainder.
  const WeighPowers weigh = {.runs = 1,
                             .l = count,
                             .remainders = buffers.weights.Upload(stream, count),
                             .powers = buffers.points,
                             .terms = buffers.terms};
  const CheckSubgroup check = {count, compressed, buffers.points, buffers.faults.device};
  stream.Launch(WeighAndCheck{{WeighPoints{}, {weigh, check}}});
  stream.Launch(FoldPoints{.count = length,
                           .stride = length,
                           .layers = lists,
                           .fan_in = lists,
                           .points = buffers.terms,
                           .totals = buffers.sums.device});
  buffers.faults.Download(stream, count);
  buffers.sums.Download(stream, length);
}

}  // namespace

Footprint MeasurePointSums(const DeviceShape& shape) {
  Workspace workspace;
  const PointSumBuffers buffers(workspace, PointsPerBatch(shape), kLongestPointList);
  return workspace.used();
}

Result<std::string> SumPointsOnDevice(std::span<const WeightedPoints> lists,
                                      const DeviceShape& shape, Lanes& lanes, Urgency urgency) {
  const size_t length = lists.empty() ? 0 : lists[0].points.size() / kBytesPerPoint;
  if (length == 0 || length > kLongestPointList) {
    return Invalid("a list must have from 1 to ", kLongestPointList, " points");
  }
  std::vector<Fr> weights;
  for (const WeightedPoints& list : lists) {
    FK20_RETURN_IF_ERROR(CheckSize("a list", list.points.size(), length * kBytesPerPoint));
    FK20_ASSIGN_OR_RETURN(weights.emplace_back(), ParseElement("a weight", list.weight));
  }

  const size_t most = PointsPerBatch(shape) / length, batches = (lists.size() - 1) / most + 1;
  std::vector<PointFault> faults(lists.size() * length);
  std::vector<G1> sums(batches * length);
  const auto sum = [&](Lane& lane, size_t n) -> Status {
    const size_t first = n * most, count = std::min(most, lists.size() - first);
    const PointSumBuffers buffers(lane.workspace, count * length, length);
    for (size_t i = 0; i < count; ++i) {
      Rope(lists[first + i].points).CopyTo(buffers.compressed.host + i * length);
      std::fill_n(buffers.weights.host + i * length, length, weights[first + i]);
    }
    QueuePointSums(lane.stream, buffers, count, length);
    FK20_RETURN_IF_ERROR(lane.stream.Wait());
    std::copy_n(buffers.faults.host, count * length, &faults[first * length]);
    std::copy_n(buffers.sums.host, length, &sums[n * length]);
    return {};
  };
  const auto need = [&](size_t) { return MeasurePointSums(shape); };
  FK20_RETURN_IF_ERROR(lanes.Run(urgency, {.count = batches, .need = need, .run = sum}));

  for (size_t i = 0; i < faults.size(); ++i) {
    if (faults[i] != PointFault::kNone)
      return Invalid("point ", i % length, " of list ", i / length, " ", Describe(faults[i]));
  }
  std::string packed;
  for (size_t place = 0; place < length; ++place) {
    G1 total = G1::Infinity();
    for (size_t n = 0; n < batches; ++n) total = total + sums[n * length + place].Tight();
    packed += Compress(total.ToAffine()).bytes();
  }
  return packed;
}

}  // namespace fk20
