#include "kernels/engine/verify/claim_points.h"

#include <algorithm>
#include <atomic>
#include <string_view>
#include <unordered_map>

namespace fk20 {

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

  points_.resize(compressed.size());
  const size_t lanes = code.lanes();
  std::atomic<size_t> bad_pack = SIZE_MAX;
  pool.ForEach((order.size() + lanes - 1) / lanes, [&](size_t pack) {
    if (scope == Scope::kWhole && pack > bad_pack) return;
    const std::span own = std::span(order).subspan(pack * lanes);
    const size_t count = std::min(lanes, own.size());
    CompressedPoint given[CpuCode::kMostLanes];
    DecodedPoint decoded[CpuCode::kMostLanes];
    for (size_t i = 0; i < count; ++i) given[i] = compressed[own[i]];
    code.Decode({given, count}, decoded);
    for (size_t i = 0; i < count; ++i) {
      points_[own[i]] = decoded[i];
      if (decoded[i].fault != PointFault::kNone) bad_pack = pack;
    }
  });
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
