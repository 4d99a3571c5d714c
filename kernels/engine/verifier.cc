#include "kernels/engine/verifier.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "kernels/curve/blst_interop.h"
#include "kernels/engine/inputs.h"
#include "kernels/ntt/roots.h"
#include "kernels/status_macros.h"

namespace fk20 {

// Claims that share a verdict. An opening is one "cell" of one element, with a shift of its own.
struct Verifier::Item {
  const CellBatch* claims = nullptr;
  std::optional<Fr> point;
  absl::Status fault;  // Why it is malformed.
};

// Some of an item's claims, which the device adds up.
struct Verifier::Run {
  Item* item;
  uint32_t first, count;
  uint32_t start;  // Among the claims of its batch.
  ClaimSums sums;
  absl::Status fault;
  bool misworked = false;  // The device's outputs cannot be right.

  // Its share of one of the item's packed lists, to its place in the batch's.
  void Copy(const absl::Cord& list, size_t bytes_each, void* batch) const {
    CopyCord(list.Subcord(first * bytes_each, count * bytes_each),
             static_cast<char*>(batch) + start * bytes_each);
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

absl::Status Misworked() {
  return absl::UnavailableError("the device has computed wrongly in a verification");
}

absl::Status CheckOpening(const Opening& opening, std::optional<Fr>& point) {
  FK20_RETURN_IF_ERROR(CheckSize("the commitment", opening.commitment.size(), kBytesPerPoint));
  FK20_ASSIGN_OR_RETURN(point, ParseElement("the point", opening.point));
  FK20_RETURN_IF_ERROR(ParseElement("the value", opening.value).status());
  return CheckSize("the proof", opening.proof.size(), kBytesPerPoint);
}

}  // namespace

size_t Verifier::BatchSize(const DeviceShape& shape) {
  constexpr double kProductsPerClaim = 6000;
  const double claims = shape.threads * shape.products_per_batch / kProductsPerClaim;
  return std::clamp<size_t>(static_cast<size_t>(claims), kLongestRun, 16384);
}

Footprint Verifier::Measure(const DeviceShape& shape) {
  const size_t batch_size = BatchSize(shape);
  Footprint footprint;
  for (const uint32_t l : {1U, std::ranges::max(kCellSizes)}) {
    Workspace workspace;
    const ClaimBuffers buffers(workspace, shape, l, batch_size, MostRuns(batch_size, l));
    footprint.Cover(workspace.used());
  }
  return footprint;
}

Engine::Verdicts Verifier::VerifyCells(std::span<const CellBatch> batches, uint32_t cell_size,
                                       Urgency urgency) const {
  std::vector<Item> items;
  for (const CellBatch& batch : batches) {
    items.push_back({.claims = &batch, .fault = CheckCellBatch(batch, cell_size)});
  }
  return VerifyAndConfirm(items, cell_size, urgency);
}

Engine::Verdicts Verifier::VerifyOpenings(std::span<const absl::StatusOr<Opening>> openings,
                                          Urgency urgency) const {
  std::vector<CellBatch> claims(openings.size());
  std::vector<Item> items(openings.size());
  for (size_t i = 0; i < openings.size(); ++i) {
    items[i].fault =
        openings[i].ok() ? CheckOpening(*openings[i], items[i].point) : openings[i].status();
    if (!items[i].fault.ok()) continue;
    claims[i] = {absl::Cord(openings[i]->commitment),
                 {0},
                 absl::Cord(openings[i]->value),
                 absl::Cord(openings[i]->proof)};
    items[i].claims = &claims[i];
  }
  return VerifyAndConfirm(items, 1, urgency);
}

// A broken device makes every equation fail, and an outage must not look like a verdict.
Engine::Verdicts Verifier::VerifyAndConfirm(std::span<Item> items, uint32_t l,
                                            Urgency urgency) const {
  FK20_ASSIGN_OR_RETURN(std::vector<Verdict> verdicts, Verify(items, l, urgency));
  if (std::ranges::count(verdicts, Verdict::Kind::kInvalid, &Verdict::kind) == 0) return verdicts;

  // X^l is 1 all over the first cell, and its quotient by X^l - 1 is 1.
  const auto power = [&](size_t i) {
    return absl::Cord(Compress(FromBlst(setup_.g1()[i])).bytes());
  };
  CellBatch truth{.commitments = power(l), .cell_indices = {0}, .proofs = power(0)};
  for (uint32_t i = 0; i < l; ++i) truth.cells.Append(Fr::One().ToBytes().bytes());
  Item known{.claims = &truth};
  FK20_ASSIGN_OR_RETURN(const std::vector<Verdict> confirmed, Verify({&known, 1}, l, urgency));
  if (confirmed.front().kind != Verdict::Kind::kValid) return Misworked();
  return verdicts;
}

Engine::Verdicts Verifier::Verify(std::span<Item> items, uint32_t l, Urgency urgency) const {
  std::vector<Run> runs;
  std::vector<size_t> batch_starts;
  uint32_t filled = 0;
  for (Item& item : items) {
    const size_t claims = item.fault.ok() ? item.claims->cell_indices.size() : 0;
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
  FK20_RETURN_IF_ERROR(lanes_.Run(batch_starts.size() - 1, urgency, [&](Lane& lane, size_t n) {
    return SumRuns(lane, l, {runs.data() + batch_starts[n], runs.data() + batch_starts[n + 1]});
  }));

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

  std::vector<Verdict> verdicts;
  for (const Item& item : items) {
    verdicts.push_back({item.fault.ok() ? Verdict::Kind::kValid : Verdict::Kind::kMalformed,
                        std::string(item.fault.message())});
  }
  for (size_t i = 0; i < heads.size(); ++i) {
    if (holds[i] != 0) continue;
    verdicts[heads[i]->item - items.data()] = {Verdict::Kind::kInvalid, "the pairing check fails"};
  }
  return verdicts;
}

absl::Status Verifier::SumRuns(Lane& lane, uint32_t l, std::span<Run> runs) const {
  ClaimCounts counts = {.claims = runs.back().start + runs.back().count,
                        .runs = static_cast<uint32_t>(runs.size()),
                        .longest_run = std::ranges::max(runs, {}, &Run::count).count};
  const ClaimBuffers buffers(lane.workspace, resident_.shape, l, counts.claims, counts.runs);
  FK20_RETURN_IF_ERROR(
      FillRandomly(std::as_writable_bytes(std::span(buffers.weights.host, counts.claims))));

  counts.commitments = StagePoints(runs, buffers, counts.claims);
  DecompressClaims(lane.stream, buffers, counts);
  const auto stage_values = [&](size_t n) {
    runs[n].Copy(runs[n].item->claims->cells, BytesPerCell(l), buffers.values.host);
  };
  constexpr size_t kCopyGrain = 4 * kElementsPerBlob;
  pool_.ForEach(runs.size(), stage_values, runs.size() * kCopyGrain / (counts.claims * l) + 1);
  SumClaims(lane.stream, resident_, buffers, counts);
  if (buffers.commits_remainders) pool_.Expect();  // The pairing is about to begin.
  FK20_RETURN_IF_ERROR(lane.stream.Wait());
  pool_.ForEach(
      runs.size(),
      [&](size_t n) {
        runs[n].FindFault(buffers);
        if (runs[n].fault.ok()) runs[n].TakeSums(buffers, n, resident_.net_offset);
      },
      runs.size() * 1024 / counts.claims + 1);
  return absl::OkStatus();
}

uint32_t Verifier::StagePoints(std::span<const Run> runs, const ClaimBuffers& buffers,
                               uint32_t claims) {
  std::vector<CompressedPoint> commitments(claims);
  absl::flat_hash_map<std::string_view, uint32_t> places;
  for (uint32_t n = 0; n < runs.size(); ++n) {
    const Run& run = runs[n];
    run.Copy(run.item->claims->proofs, kBytesPerPoint, buffers.compressed.host);
    run.Copy(run.item->claims->commitments, kBytesPerPoint, commitments.data());
    for (uint32_t i = 0; i < run.count; ++i) {
      // A block's columns repeat its commitments, and each is decoded once.
      const CompressedPoint& commitment = commitments[run.start + i];
      const std::string_view bytes(reinterpret_cast<const char*>(&commitment), kBytesPerPoint);
      const auto [place, is_new] = places.try_emplace(bytes, claims + places.size());
      if (is_new) buffers.compressed.host[place->second] = commitment;
      const uint32_t cell = run.item->claims->cell_indices[run.first + i];
      buffers.cell_indices.host[run.start + i] = cell;
      buffers.claims.host[run.start + i] = {.shift = run.item->point.value_or(Roots()[cell]),
                                            .commitment = place->second,
                                            .run = n,
                                            .position = i,
                                            .after = run.count - 1 - i};
    }
  }
  return places.size();
}

void Verifier::Run::TakeSums(const ClaimBuffers& buffers, size_t n, const Fr& net_offset) {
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

void Verifier::Run::FindFault(const ClaimBuffers& buffers) {
  const size_t l = buffers.l;
  const auto name = [&](std::string_view part, size_t position) {
    return item->point ? absl::StrCat("the ", part) : absl::StrCat(part, " ", first + position);
  };
  const auto check_point = [&](std::string_view part, uint32_t position, uint32_t place) {
    if (buffers.point_faults.host[place] == PointFault::kNone) return;
    Affine point;
    const PointFault found = Decode<OneThread>(buffers.compressed.host[place], point);
    misworked |= found == PointFault::kNone;
    fault = absl::InvalidArgumentError(absl::StrCat(name(part, position), " ", Describe(found)));
  };
  for (uint32_t i = 0; i < count && fault.ok(); ++i) {
    check_point("proof", i, start + i);
    check_point("commitment", i, buffers.claims.host[start + i].commitment);
  }
  const std::optional<size_t> bad = FindOutOfRange({buffers.out_of_range.host + start, count},
                                                   {buffers.values.host + start * l, count * l});
  if (bad) {
    fault.Update(absl::InvalidArgumentError(absl::StrFormat(
        "element %d of %s is not below the modulus", *bad % l, name("cell", *bad / l))));
  }
}

}  // namespace fk20
