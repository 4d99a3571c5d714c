#include "kernels/engine/host_judge.h"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "kernels/engine/inputs.h"
#include "kernels/ntt/roots.h"
#include "kernels/status_macros.h"

namespace fk20 {
namespace {

using Item = Judge::Item;

// The claims of one call, with their points decoded.
class Call {
 public:
  // Also gives the items that are malformed their faults.
  Call(std::span<Item> items, uint32_t l, const CpuCode& code, ThreadPool& pool)
      : l_(l), code_(code), pool_(pool) {
    size_t count = 0;
    for (Item& item : items) {
      if (!item.fault.ok()) continue;
      cases_.push_back({&item, count});
      count += item.size();
    }
    values_ = std::make_unique_for_overwrite<Fr::Bytes[]>(count * l);
    weights_.resize(count);
    DecodePoints();
    pool.ForEach(cases_.size(), [&](size_t i) { cases_[i].item->fault = Load(cases_[i]); }, 16);
    std::erase_if(cases_, [](const Case& each) { return !each.item->fault.ok(); });
  }

  absl::Status Decide(const PairingCheck& check) {
    FK20_RETURN_IF_ERROR(FillRandomly(std::as_writable_bytes(std::span(weights_))));
    if (weights_.size() == 1) weights_[0] = {.a = {1}};  // It has no other to cancel.
    const bool all = check.Holds(Sum(cases_));
    for (const Case& each : cases_) each.item->holds = all;
    if (all || cases_.size() == 1) return absl::OkStatus();

    std::vector<ClaimSums> sums(cases_.size(), ClaimSums(l_));
    std::vector<const ClaimSums*> pointers(sums.size());
    pool_.ForEach(sums.size(), [&](size_t i) { pointers[i] = &(sums[i] = Sum({&cases_[i], 1})); });
    const std::vector<uint8_t> holds = check.HoldsForEach(pointers);
    for (size_t i = 0; i < holds.size(); ++i) cases_[i].item->holds = holds[i] != 0;
    return absl::OkStatus();
  }

 private:
  struct Case {
    Item* item;
    size_t first;  // Among the call's claims.
  };
  struct WeightedCell {
    Fr weight;
    const Fr::Bytes* values;
  };
  using CellsByIndex = absl::btree_map<uint32_t, std::vector<WeightedCell>>;

  void DecodePoints() {
    const size_t count = weights_.size();
    std::vector<CompressedPoint> compressed(count), commitments(count);
    for (const auto& [item, first] : cases_) {
      CopyCord(item->claims->proofs, compressed.data() + first);
      CopyCord(item->claims->commitments, commitments.data() + first);
    }
    absl::flat_hash_map<std::string_view, size_t> places;
    for (const CompressedPoint& commitment : commitments) {
      const std::string_view bytes(reinterpret_cast<const char*>(&commitment), kBytesPerPoint);
      const auto [place, is_new] = places.try_emplace(bytes, compressed.size());
      if (is_new) compressed.push_back(commitment);
      commitments_.push_back(place->second);
    }
    points_.resize(compressed.size());
    const size_t lanes = code_.lanes();
    pool_.ForEach((points_.size() + lanes - 1) / lanes, [&](size_t pack) {
      const size_t first = pack * lanes, size = std::min(lanes, points_.size() - first);
      code_.Decode({&compressed[first], size}, &points_[first]);
    });
  }

  // Copies its values, and returns its first fault.
  absl::Status Load(const Case& each) const {
    const Item& item = *each.item;
    for (size_t i = 0; i < item.size(); ++i) {
      const PointFault proof = points_[each.first + i].fault;
      const PointFault commitment = points_[commitments_[each.first + i]].fault;
      if (proof != PointFault::kNone) return item.BlamePoint("proof", i, proof);
      if (commitment != PointFault::kNone) return item.BlamePoint("commitment", i, commitment);
    }
    Fr::Bytes* const values = values_.get() + each.first * l_;
    CopyCord(item.claims->cells, values);
    for (size_t i = 0; i < item.size() * l_; ++i) {
      if (!Fr::IsCanonical(values[i].value())) return item.BlameElement(i / l_, i % l_);
    }
    return absl::OkStatus();
  }

  ClaimSums Sum(std::span<const Case> cases) const {
    std::vector<Multiple> left, right;
    absl::flat_hash_map<size_t, Fr> commitments;
    CellsByIndex cells;
    for (const auto& [item, first] : cases) {
      for (size_t i = 0, claim = first; i < item->size(); ++i, ++claim) {
        const Fr weight = weights_[claim].ToScalar();
        left.push_back({points_[claim].point, weights_[claim].Split()});
        right.push_back({points_[claim].point, SplitScalar::From(weight * item->Shift(i))});
        commitments.try_emplace(commitments_[claim], Fr::Zero()).first->second += weight;
        cells[item->claims->cell_indices[i]].push_back({weight, &values_[claim * l_]});
      }
    }
    for (const auto& [place, weight] : commitments) {
      right.push_back({points_[place].point, SplitScalar::From(weight)});
    }
    ClaimSums sums(l_);
    pool_.ForEach(3, [&](size_t task) {
      if (task == 0) sums.right = SumMultiples(right);
      if (task == 1) sums.left = SumMultiples(left);
      if (task == 2) sums.remainder = SumRemainders(cells);
    });
    return sums;
  }

  G1 SumMultiples(std::span<const Multiple> terms) const {
    constexpr size_t kLeastTerms = 64;  // Each piece pays for its own buckets.
    std::vector<G1> pieces(std::clamp<size_t>(terms.size() / kLeastTerms, 1, pool_.threads()));
    pool_.ForEach(pieces.size(), [&](size_t i) {
      const size_t first = i * terms.size() / pieces.size();
      const size_t end = (i + 1) * terms.size() / pieces.size();
      pieces[i] = code_.SumMultiples(terms.subspan(first, end - first));
    });
    return std::accumulate(pieces.begin(), pieces.end(), G1::Infinity());
  }

  std::vector<Fr> SumRemainders(const CellsByIndex& cells) const {
    std::vector<const CellsByIndex::value_type*> indices;
    for (const auto& index : cells) indices.push_back(&index);
    std::vector<Fr> remainders(indices.size() * l_, Fr::Zero());
    pool_.ForEach(indices.size(), [&](size_t n) {
      const std::span own = std::span(remainders).subspan(n * l_, l_);
      for (const auto& [weight, values] : indices[n]->second) {
        for (size_t i = 0; i < l_; ++i) own[i] += weight * Fr::FromMontgomery(values[i].value());
      }
      Interpolate(own, indices[n]->first);
    });
    // The values were taken for Montgomery forms, so they are still R times too small.
    const Fr scale = Fr::Reduce(Fr::FromInteger(l_).Inverse().montgomery());
    std::vector<Fr> total(l_, Fr::Zero());
    for (size_t i = 0; i < remainders.size(); ++i) total[i % l_] += remainders[i];
    for (Fr& coefficient : total) coefficient *= scale;
    return total;
  }

  // From the values at the leaves under a node of ntt/roots.h to the coefficients, times their
  // count.
  static void Interpolate(std::span<Fr> values, size_t node) {
    const size_t half = values.size() / 2;
    if (half == 0) return;
    Interpolate(values.first(half), 2 * node);
    Interpolate(values.last(half), 2 * node + 1);
    const Fr root = InverseRoots()[2 * node];
    for (size_t i = 0; i < half; ++i) {
      const Fr a = values[i], b = values[half + i];
      values[i] = a + b;
      values[half + i] = (a - b) * root;
    }
  }

  const uint32_t l_;
  const CpuCode& code_;
  ThreadPool& pool_;
  std::vector<Case> cases_;
  std::vector<DecodedPoint> points_;     // The proofs, and then the different commitments.
  std::vector<size_t> commitments_;      // [claim]: among the points.
  std::vector<Weight> weights_;          // [claim]
  std::unique_ptr<Fr::Bytes[]> values_;  // [claim][l]
};

class HostJudge final : public Judge {
 public:
  HostJudge(const CpuCode& code, const PairingCheck& pairing_check, ThreadPool& pool)
      : code_(code), pairing_check_(pairing_check), pool_(pool) {}

 private:
  absl::Status Decide(std::span<Item> items, uint32_t l, Urgency /*urgency*/) const override {
    return Call(items, l, code_, pool_).Decide(pairing_check_);
  }

  const CpuCode& code_;
  const PairingCheck& pairing_check_;
  ThreadPool& pool_;
};

}  // namespace

std::unique_ptr<Judge> NewHostJudge(const CpuCode& code, const PairingCheck& pairing_check,
                                    ThreadPool& pool) {
  return std::make_unique<HostJudge>(code, pairing_check, pool);
}

}  // namespace fk20
