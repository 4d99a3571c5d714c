#include "kernels/pipeline/verifier.h"

#include <openssl/rand.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "kernels/pipeline/claim_steps.h"
#include "kernels/pipeline/inputs.h"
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

  std::string Name(std::string_view part, size_t position) const {
    return item->point ? absl::StrCat("the ", part) : absl::StrCat(part, " ", first + position);
  }
};

namespace {

// Short runs are copied by many threads, and summed in few levels.
constexpr uint32_t kLongestRun = 256;

// Bounds the memory for the runs' totals.
size_t MostRuns(size_t batch_size, uint32_t l) { return l == 1 ? batch_size : batch_size / 4 + 1; }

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

Footprint Verifier::Measure(size_t batch_size) {
  Footprint footprint;
  for (const uint32_t l : {1U, std::ranges::max(kCellSizes)}) {
    Workspace workspace;
    const ClaimBuffers buffers(workspace, l, batch_size, MostRuns(batch_size, l));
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
  return Verify(items, cell_size, urgency);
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
  return Verify(items, 1, urgency);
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
  const std::vector<uint8_t> holds = equation_.HoldsForEach(sums, pool_);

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
  const ClaimBuffers buffers(lane.workspace, l, counts.claims, counts.runs);
  // The weights come from the system's generator, so no input has any say in them.
  if (RAND_bytes(reinterpret_cast<uint8_t*>(buffers.weights.host),
                 static_cast<int>(counts.claims * sizeof(Weight))) != 1) {
    return absl::UnavailableError("the system's random number generator failed");
  }

  std::vector<CompressedPoint> commitments(counts.claims);
  const size_t grain = std::max<size_t>(1, runs.size() * kLongestRun / counts.claims);
  pool_.ForEach(
      runs.size(),
      [&](size_t n) {
        const Run& run = runs[n];
        const CellBatch& claims = *run.item->claims;
        const auto copy = [&](const absl::Cord& cord, size_t bytes_each, void* target) {
          CopyCord(cord.Subcord(run.first * bytes_each, run.count * bytes_each), target);
        };
        copy(claims.cells, BytesPerCell(l), buffers.values.host + size_t{run.start} * l);
        copy(claims.proofs, kBytesPerPoint, buffers.compressed.host + run.start);
        copy(claims.commitments, kBytesPerPoint, &commitments[run.start]);
        for (uint32_t i = 0; i < run.count; ++i) {
          const uint32_t cell = claims.cell_indices[run.first + i];
          buffers.cell_indices.host[run.start + i] = cell;
          buffers.claims.host[run.start + i] = {.shift = run.item->point.value_or(Roots()[cell]),
                                                .run = static_cast<uint32_t>(n),
                                                .position = i,
                                                .after = run.count - 1 - i};
        }
      },
      grain);

  // A block's columns repeat its commitments, and each is decoded once.
  absl::flat_hash_map<std::string_view, uint32_t> places;
  for (uint32_t i = 0; i < counts.claims; ++i) {
    const std::string_view bytes(reinterpret_cast<const char*>(&commitments[i]), kBytesPerPoint);
    const auto [place, is_new] = places.try_emplace(bytes, counts.claims + places.size());
    if (is_new) buffers.compressed.host[place->second] = commitments[i];
    buffers.claims.host[i].commitment = place->second;
  }
  counts.commitments = places.size();

  SumClaims(lane.stream, roots_, l, buffers, counts);
  FK20_RETURN_IF_ERROR(lane.stream.Wait());

  pool_.ForEach(
      runs.size(),
      [&](size_t n) {
        Run& run = runs[n];
        const G1* terms = buffers.term_totals.host + n * WeighPoints::kTerms;
        run.sums.left = terms[WeighPoints::kProof];
        run.sums.right = terms[WeighPoints::kShiftedProof] + terms[WeighPoints::kCommitment];
        std::copy_n(buffers.remainder_totals.host + n * l, l, run.sums.remainder.begin());

        const auto check_point = [&](std::string_view part, uint32_t position, uint32_t place) {
          const PointFault fault = buffers.point_faults.host[place];
          if (fault == PointFault::kNone) return;
          run.fault.Update(absl::InvalidArgumentError(
              absl::StrCat(run.Name(part, position), " ", Describe(fault))));
        };
        for (uint32_t i = 0; i < run.count; ++i) {
          check_point("commitment", i, buffers.claims.host[run.start + i].commitment);
          check_point("proof", i, run.start + i);
        }
        if (const std::optional<size_t> bad = FindOutOfRange(
                {buffers.out_of_range.host + run.start, run.count},
                {buffers.values.host + size_t{run.start} * l, size_t{run.count} * l})) {
          run.fault.Update(absl::InvalidArgumentError(absl::StrFormat(
              "element %d of %s is not below the modulus", *bad % l, run.Name("cell", *bad / l))));
        }
      },
      /*grain=*/kLongestRun);
  return absl::OkStatus();
}

}  // namespace fk20
