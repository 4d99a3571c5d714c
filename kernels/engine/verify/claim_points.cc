#include "kernels/engine/verify/claim_points.h"

#include <algorithm>
#include <atomic>
#include <string_view>
#include <unordered_map>

#include "kernels/base/seed.h"

namespace fk20 {
namespace {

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

// In a batch for each thread, where that pays. A stray has its whole batch checked point by point,
// which without lanes is so dear that the batches are kept short.
void DecodeAll(std::span<const CompressedPoint> given, Scope scope, const CpuCode& code,
               ThreadPool& pool, std::span<DecodedPoint> decoded) {
  const size_t threads = pool.threads(), least = code.lanes() > 1 ? 120 : 96;
  const size_t most = 1024 * size_t{code.lanes()};
  const auto seed = given.size() >= threads * least ? Seed::FromSystem() : std::nullopt;
  if (!seed) return DecodeEach(given, scope, code, pool, decoded);

  const size_t batches = threads * ((given.size() - 1) / (threads * most) + 1);
  std::atomic<size_t> bad_batch = SIZE_MAX;
  pool.ForEach(batches, [&](size_t i) {
    if (scope == Scope::kWhole && i > bad_batch) return;
    const size_t first = i * given.size() / batches,
                 count = (i + 1) * given.size() / batches - first;
    const auto own = given.subspan(first, count);
    const CpuCode::Batch found = code.DecodeBatch(own, *seed, &decoded[first]);
    if (found != CpuCode::Batch::kAllGood) bad_batch = i;
    if (found == CpuCode::Batch::kGivenUp) {
      DecodeEach(own, scope, code, pool, decoded.subspan(first, count));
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
  DecodeAll(given, scope, code, pool, decoded);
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
