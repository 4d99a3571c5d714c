#include "kernels/engine/verify/device_judge.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "kernels/base/status.h"
#include "kernels/engine/runtime/inputs.h"

namespace fk20 {

// Some of an item's claims, which the device adds up.
struct DeviceJudge::Run {
  Item* item;
  uint32_t first, count;
  uint32_t start;  // Among the claims of its batch.
  ClaimSums sums;
  Status fault;
  bool misworked = false;  // The device's outputs cannot be right.

  // Its share of one of the item's packed lists, to its place in the batch's.
  void Copy(const Rope& list, size_t bytes_each, void* batch) const {
    list.CopyTo(static_cast<char*>(batch) + start * bytes_each, first * bytes_each,
                count * bytes_each);
  }

  // These two take its first fault, and its sums, from the outputs of a batch in which it is run n.
  void FindFault(const ClaimBuffers& buffers);
  void TakeSums(const ClaimBuffers& buffers, size_t n, const Fr& net_offset);
};

namespace {

// Short runs are copied by many threads, and summed in few levels.
constexpr uint32_t kLongestRun = 256;

// Bounds the memory for the runs' totals.
size_t MostRuns(size_t batch_size, uint32_t l) { return l == 1 ? batch_size : batch_size / 4 + 1; }

Status Misworked() {
  return Error(Code::kUnavailable, "the device has computed wrongly in a verification");
}

}  // namespace

size_t DeviceJudge::BatchSize(const DeviceShape& shape) {
  constexpr double kProductsPerClaim = 6000;
  const double claims = shape.threads * shape.products_per_batch / kProductsPerClaim;
  return std::clamp<size_t>(static_cast<size_t>(claims), kLongestRun, 16384);
}

Footprint DeviceJudge::Measure(const DeviceShape& shape) {
  const size_t batch_size = BatchSize(shape);
  Footprint footprint;
  for (const uint32_t l : {1U, std::ranges::max(kCellSizes)}) {
    Workspace workspace;
    const ClaimBuffers buffers(workspace, shape, l, batch_size, MostRuns(batch_size, l));
    footprint.Cover(workspace.used());
  }
  return footprint;
}

// Callers penalise a peer for a claim that is false or malformed, and a broken device finds both.
Status DeviceJudge::Decide(std::span<Item> items, uint32_t l, Urgency urgency,
                           Scope /*scope*/) const {
  if (!items.empty() && items[0].evaluate)
    pool_.ForEach(items.size(), [&](size_t i) { items[i].Evaluate(); });
  std::vector<const Item*> condemned;
  for (const Item& item : items) {
    if (item.fault.ok()) condemned.push_back(&item);
  }
  FK20_RETURN_IF_ERROR(DecideUnconfirmed(items, l, urgency));
  std::erase_if(condemned, [](const Item* item) { return item->holds; });

  std::vector<Item> appeals;
  for (const Item* item : condemned)
    appeals.push_back({.claims = item->claims, .point = item->point});
  if (appeals.empty()) return {};
  FK20_RETURN_IF_ERROR(host_->Decide(appeals, l, urgency, Scope::kEach));
  const auto upheld = [](const Item& appeal, const Item* item) {
    return !appeal.holds && appeal.fault.ok() == item->fault.ok();
  };
  return std::ranges::equal(appeals, condemned, upheld) ? Status() : Misworked();
}

Status DeviceJudge::DecideUnconfirmed(std::span<Item> items, uint32_t l, Urgency urgency) const {
  std::vector<Run> runs;
  std::vector<size_t> batch_starts;
  uint32_t filled = 0;
  for (Item& item : items) {
    const size_t claims = item.fault.ok() ? item.size() : 0;
    item.holds = item.fault.ok() && claims == 0;
    for (uint32_t first = 0; first < claims; first += kLongestRun) {
      const uint32_t count = std::min<size_t>(kLongestRun, claims - first);
      if (runs.empty() || filled + count > batch_size_ ||
          runs.size() - batch_starts.back() == MostRuns(batch_size_, l)) {
        batch_starts.push_back(runs.size());
        filled = 0;
      }
      runs.push_back({&item, first, count, filled, ClaimSums(l)});
      filled += count;
    }
  }
  batch_starts.push_back(runs.size());
  const Seed seed = NewSeed(items);
  const auto sum = [&](Lane& lane, size_t n) {
    return SumRuns(lane, l, {runs.data() + batch_starts[n], runs.data() + batch_starts[n + 1]},
                   seed, batch_starts[n] + n);
  };
  FK20_RETURN_IF_ERROR(
      lanes_.Run(urgency, {.count = batch_starts.size() - 1,
                           .need = [&](size_t) { return Measure(resident_.shape); },
                           .run = sum}));
  if (std::ranges::any_of(runs, &Run::misworked)) return Misworked();

  // An item's first run takes in the others.
  std::vector<Run*> heads;
  for (Run& run : runs) {
    run.item->fault.Update(run.fault);
    if (run.first == 0) {
      heads.push_back(&run);
    } else {
      heads.back()->sums.Add(run.sums.left, run.sums.right, run.sums.remainder);
    }
  }
  std::erase_if(heads, [](const Run* head) { return !head->item->fault.ok(); });
  std::vector<const ClaimSums*> sums;
  for (const Run* head : heads) sums.push_back(&head->sums);
  const std::vector<uint8_t> holds = pairing_check_.HoldsForEach(sums);
  for (size_t i = 0; i < heads.size(); ++i) heads[i]->item->holds = holds[i] != 0;
  return Status();
}

Status DeviceJudge::SumRuns(Lane& lane, uint32_t l, std::span<Run> runs, const Seed& seed,
                            uint64_t stream) const {
  ClaimCounts counts = {.claims = runs.back().start + runs.back().count,
                        .runs = static_cast<uint32_t>(runs.size()),
                        .longest_run = std::ranges::max(runs, {}, &Run::count).count};
  const ClaimBuffers buffers(lane.workspace, resident_.shape, l, counts.claims, counts.runs);

  counts.commitments = StagePoints(runs, buffers, counts.claims);
  DecompressClaims(lane.stream, buffers, counts);
  const auto stage_values = [&](size_t n) {
    runs[n].Copy(runs[n].item->claims->cells, BytesPerCell(l), buffers.values.host);
    seed.Fill(stream + 1 + n, std::as_writable_bytes(
                                  std::span(buffers.weights.host + runs[n].start, runs[n].count)));
  };
  constexpr size_t kCopyGrain = 4 * kElementsPerBlob;
  pool_.ForEach(runs.size(), stage_values, runs.size() * kCopyGrain / (counts.claims * l) + 1);
  const Fr beta = RandomScalar(seed, stream);
  SumClaims(lane.stream, resident_, buffers, counts, beta);
  if (buffers.commits_remainders) pool_.Expect();  // The pairing is about to begin.
  FK20_RETURN_IF_ERROR(lane.stream.Wait());
  pool_.ForEach(
      runs.size(),
      [&](size_t n) {
        runs[n].FindFault(buffers);
        if (runs[n].fault.ok()) runs[n].TakeSums(buffers, n, resident_.delta - beta);
      },
      runs.size() * 1024 / counts.claims + 1);
  return Status();
}

uint32_t DeviceJudge::StagePoints(std::span<const Run> runs, const ClaimBuffers& buffers,
                                  uint32_t claims) {
  std::vector<CompressedPoint> commitments(claims);
  std::unordered_map<std::string_view, uint32_t> places;
  for (uint32_t n = 0; n < runs.size(); ++n) {
    const Run& run = runs[n];
    run.Copy(run.item->claims->proofs, kBytesPerPoint, buffers.compressed.host);
    run.Copy(run.item->claims->commitments, kBytesPerPoint, commitments.data());
    for (uint32_t i = 0; i < run.count; ++i) {
      // A block's columns repeat its commitments, and each is decoded once.
      const CompressedPoint& commitment = commitments[run.start + i];
      const auto [place, is_new] = places.try_emplace(BytesOf(&commitment), claims + places.size());
      if (is_new) buffers.compressed.host[place->second] = commitment;
      buffers.cell_indices.host[run.start + i] = run.item->claims->cell_indices[run.first + i];
      buffers.claims.host[run.start + i] = {.shift = run.item->Shift(run.first + i),
                                            .commitment = place->second,
                                            .run = n,
                                            .position = i,
                                            .after = run.count - 1 - i};
    }
  }
  return places.size();
}

void DeviceJudge::Run::TakeSums(const ClaimBuffers& buffers, size_t n, const Fr& net_offset) {
  // (0, 0, 0) is no point, and would swallow every sum that it is added to.
  const auto checked = [&](const G1& loose) {
    const G1 p = loose.Tight();
    const Fp z_cubed = p.z.Square() * p.z;
    misworked |= p.y.IsZero() || p.y.Square() * p.z != p.x.Square() * p.x + z_cubed.Times<4>();
    return p;
  };
  const G1* terms = buffers.term_totals.host + n * WeighPoints::kTerms;
  sums.left = checked(terms[WeighPoints::kProof]);
  sums.right =
      checked(terms[WeighPoints::kShiftedProof]) + checked(terms[WeighPoints::kCommitment]);
  if (buffers.commits_remainders) {
    sums.right = sums.right + Unit::MinusOne() * checked(buffers.remainder_commitments.host[n]);
  } else {
    std::copy_n(buffers.remainder_totals.host + n * buffers.l, buffers.l, sums.remainder.begin());
  }
  Fr weight = Fr::Zero();
  for (uint32_t i = 0; i < count; ++i) weight += buffers.weights.host[start + i].ToScalar();
  sums.remainder[0] += weight * net_offset;
}

void DeviceJudge::Run::FindFault(const ClaimBuffers& buffers) {
  const size_t l = buffers.l;
  const auto check_point = [&](Refusal::Argument part, uint32_t position, uint32_t place) {
    if (buffers.point_faults.host[place] == PointFault::kNone) return;
    Affine point;
    const PointFault found = Decode<OneThread>(buffers.compressed.host[place], point);
    misworked |= found == PointFault::kNone;
    fault = item->BlamePoint(part, first + position, found);
  };
  for (uint32_t i = 0; i < count && fault.ok(); ++i) {
    check_point(Refusal::Argument::kProofs, i, start + i);
    check_point(Refusal::Argument::kCommitments, i, buffers.claims.host[start + i].commitment);
  }
  const std::optional<size_t> bad = FindOutOfRange({buffers.out_of_range.host + start, count},
                                                   {buffers.values.host + start * l, count * l});
  if (bad) fault.Update(item->BlameElement(first + *bad / l, *bad % l));
}

}  // namespace fk20
