#include "kernels/engine/verify/claim_points.h"

#include <algorithm>
#include <atomic>
#include <string_view>
#include <unordered_map>

#include "kernels/base/seed.h"

namespace fk20 {
namespace {

// A batch for each thread. Returns false if that would not pay, or if a point is bad.
bool DecodeInBatches(std::span<const CompressedPoint> given, const CpuCode& code, ThreadPool& pool,
                     std::span<DecodedPoint> decoded) {
  const size_t batches = pool.threads(), least_in_batch = code.lanes() > 1 ? 120 : 160;
  if (given.size() < batches * least_in_batch) return false;
  const std::optional<Seed> seed = Seed::FromSystem();
  std::atomic<bool> good = seed.has_value();
  pool.ForEach(batches, [&](size_t i) {
    const size_t first = i * given.size() / batches, end = (i + 1) * given.size() / batches;
    if (!good) return;
    if (!code.DecodeIfAllGood(given.subspan(first, end - first), *seed, &decoded[first]))
      good = false;
  });
  if (!good) std::ranges::fill(decoded, DecodedPoint());
  return good;
}

void DecodeEach(std::span<const CompressedPoint> given, Scope scope, const CpuCode& code,
                ThreadPool& pool, std::span<DecodedPoint> decoded) {
  const size_t lanes = code.lanes();
  std::atomic<size_t> bad_pack = SIZE_MAX;
  pool.ForEach((given.size() + lanes - 1) / lanes, [&](size_t pack) {
    if (scope == Scope::kWhole && pack > bad_pack) return;
    const size_t first = pack * lanes, count = std::min(lanes, given.size() - first);
    code.Decode(given.subspan(first, count), &decoded[first]);
    for (const DecodedPoint& each : decoded.subspan(first, count)) {
      if (each.fault != PointFault::kNone) bad_pack = pack;
    }
  });
}

}  // namespace

ClaimPoints::ClaimPoints(std::span<const CellsView* const> lists, Scope scope, const CpuCode& code,
                         ThreadPool& pool) {
  std::vector<CompressedPoint> compressed, commitments;
  for (const CellsView* list : lists) {
    const size_t first = compressed.size();
    compressed.resize(first + list->proofs.size() / kBytesPerPoint);
    commitments.resize(compressed.size());
    list->proofs.CopyTo(compressed.data() + first);
    list->commitments.CopyTo(commitments.data() + first);
  }
  // The points go in the claims' order, so that an early fault is met early.
  std::vector<size_t> order;
  std::unordered_map<std::string_view, size_t> places;
  for (const CompressedPoint& commitment : commitments) {
    order.push_back(commitments_.size());
    const auto [place, is_new] = places.try_emplace(BytesOf(&commitment), compressed.size());
    if (is_new) {
      order.push_back(compressed.size());
      compressed.push_back(commitment);
    }
    commitments_.push_back(place->second);
  }

  std::vector<CompressedPoint> given;
  given.reserve(order.size());
  for (const size_t place : order) given.push_back(compressed[place]);
  std::vector<DecodedPoint> decoded(given.size());
  if (!DecodeInBatches(given, code, pool, decoded)) DecodeEach(given, scope, code, pool, decoded);
  points_.resize(decoded.size());
  for (size_t i = 0; i < order.size(); ++i) points_[order[i]] = decoded[i];
}

std::optional<ClaimPoints::Fault> ClaimPoints::FirstFault(size_t first_claim, size_t claims) const {
  for (size_t claim = first_claim; claim < first_claim + claims; ++claim) {
    const PointFault proof = points_[claim].fault, commitment = points_[commitments_[claim]].fault;
    if (proof != PointFault::kNone) return Fault{Refusal::Argument::kProofs, claim, proof};
    if (commitment != PointFault::kNone) {
      return Fault{Refusal::Argument::kCommitments, claim, commitment};
    }
  }
  return std::nullopt;
}

}  // namespace fk20
