#include "kernels/engine/verify/host_judge.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "kernels/base/status.h"
#include "kernels/engine/runtime/inputs.h"
#include "kernels/engine/verify/claim_points.h"
#include "kernels/ntt/tile.h"

namespace fk20 {
namespace {

// The claims of one call, with their points decoded.
class Hearing {
 public:
  using Item = Judge::Item;

  // Also gives the items that are malformed their faults.
  Hearing(std::span<Item> items, uint32_t l, Scope scope, const CpuCode& code, ThreadPool& pool)
      : l_(l), scope_(scope), code_(code), pool_(pool) {
    std::vector<const CellsView*> claims;
    size_t count = 0;
    for (Item& item : items) {
      if (!item.fault.ok()) continue;
      parties_.push_back({&item, count});
      claims.push_back(item.claims);
      count += item.size();
    }
    points_ = ClaimPoints(claims, items.size() == 1 ? Scope::kWhole : scope, code, pool);
    for (const Party& each : parties_) each.item->fault = BlamePoints(each);
    DismissMalformed();

    values_ = std::make_unique_for_overwrite<Fr[]>(parties_.empty() ? 0 : count * l);
    weights_.resize(count);
    const bool blobs = !parties_.empty() && parties_[0].item->evaluate;
    pool.ForEach(parties_.size(), [&](size_t i) { LoadValues(parties_[i]); }, blobs ? 1 : 16);
    DismissMalformed();
  }

  bool has_parties() const { return !parties_.empty(); }

  void Decide(const PairingCheck& check, const Seed& seed) {
    seed.Fill(0, std::as_writable_bytes(std::span(weights_)));
    if (weights_.size() == 1) weights_[0] = {.a = {1}};  // It has no other to cancel.
    const bool all = check.Holds(Sum(parties_));
    for (const Party& each : parties_) each.item->holds = all;
    if (all || parties_.size() == 1 || scope_ == Scope::kWhole) return;

    std::vector<ClaimSums> sums(parties_.size(), ClaimSums(l_));
    std::vector<const ClaimSums*> pointers(sums.size());
    pool_.ForEach(sums.size(),
                  [&](size_t i) { pointers[i] = &(sums[i] = Sum({&parties_[i], 1})); });
    const std::vector<uint8_t> holds = check.HoldsForEach(pointers);
    for (size_t i = 0; i < holds.size(); ++i) parties_[i].item->holds = holds[i] != 0;
  }

 private:
  struct Party {
    Item* item;
    size_t first;  // Among the call's claims.
  };
  using CellsByIndex = std::map<uint32_t, std::vector<WeightedRow>>;

  void DismissMalformed() {
    const size_t dismissed =
        std::erase_if(parties_, [](const Party& each) { return !each.item->fault.ok(); });
    if (dismissed > 0 && scope_ == Scope::kWhole) parties_.clear();
  }

  Status BlamePoints(const Party& each) const {
    const auto bad = points_.FirstFault(each.first, each.item->size());
    return bad ? each.item->BlamePoint(bad->part, bad->claim - each.first, bad->cause) : Status();
  }

  void LoadValues(const Party& each) const {
    Item& item = *each.item;
    item.Evaluate();
    Fr* const values = values_.get() + each.first * l_;
    item.claims->cells.CopyTo(values);
    for (size_t i = 0; i < item.size() * l_ && item.fault.ok(); ++i) {
      const Fr::Number number = std::bit_cast<Fr::Bytes>(values[i]).value();
      if (!Fr::IsCanonical(number)) item.fault = item.BlameElement(i / l_, i % l_);
      values[i] = Fr::FromMontgomery(number);
    }
  }

  ClaimSums Sum(std::span<const Party> parties) const {
    std::vector<Multiple> left, right;
    std::unordered_map<size_t, Fr> commitments;
    CellsByIndex cells;
    const std::optional<Fr> shift = CommonShift(parties);
    for (const auto& [item, first] : parties) {
      for (size_t i = 0, claim = first; i < item->size(); ++i, ++claim) {
        const Fr weight = weights_[claim].ToScalar();
        left.push_back({points_[claim], weights_[claim].Split()});
        if (!shift) right.push_back({points_[claim], SplitScalar::From(weight * item->Shift(i))});
        commitments.try_emplace(points_.commitment_of(claim), Fr::Zero()).first->second += weight;
        cells[item->claims->cell_indices[i]].push_back({weight, &values_[claim * l_]});
      }
    }
    for (const auto& [place, weight] : commitments) {
      right.push_back({points_[place], SplitScalar::From(weight)});
    }
    ClaimSums sums(l_);
    pool_.ForEach(3, [&](size_t task) {
      if (task == 0) sums.right = SumMultiples(right);
      if (task == 1) sums.left = SumMultiples(left);
      if (task == 2) sums.remainder = SumRemainders(cells);
    });
    if (shift) {
      const Multiple shifted = {sums.left.ToAffine(), SplitScalar::From(*shift)};
      sums.right = sums.right + code_.SumMultiples({&shifted, 1});
    }
    return sums;
  }

  // A column's claims have one, which can then be applied to their sum.
  static std::optional<Fr> CommonShift(std::span<const Party> parties) {
    std::optional<Fr> shift;
    for (const auto& [item, first] : parties) {
      for (size_t i = 0; i < item->size(); ++i) {
        if (shift && *shift != item->Shift(i)) return std::nullopt;
        shift = item->Shift(i);
      }
    }
    return shift;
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
    std::vector<uint32_t> indices;
    for (const auto& [index, rows] : cells) indices.push_back(index);
    const size_t each = Tile::kSize / l_, tiles = (indices.size() + each - 1) / each;
    std::vector<Fr> sums(tiles * l_, Fr::Zero());
    pool_.ForEach(tiles, [&](size_t n) {
      const auto own =
          std::span(indices).subspan(n * each, std::min(each, indices.size() - n * each));
      Fr tile[Tile::kSize] = {};
      for (size_t i = 0; i < own.size(); ++i) code_.Combine(cells.at(own[i]), {tile + i * l_, l_});
      code_.Interpolate(tile, l_, own);
      for (size_t i = 0; i < own.size() * l_; ++i) sums[n * l_ + i % l_] += tile[i];
    });
    for (size_t i = l_; i < sums.size(); ++i) sums[i % l_] += sums[i];
    sums.resize(l_, Fr::Zero());
    // The values are still R times too small.
    const Fr scale = Fr::Reduce(Fr::FromInteger(l_).Inverse().montgomery());
    for (Fr& coefficient : sums) coefficient *= scale;
    return sums;
  }

  const uint32_t l_;
  const Scope scope_;
  const CpuCode& code_;
  ThreadPool& pool_;
  std::vector<Party> parties_;
  ClaimPoints points_;
  std::vector<Weight> weights_;   // [claim]
  std::unique_ptr<Fr[]> values_;  // [claim][l], taken for Montgomery forms.
};

class HostJudge final : public Judge {
 public:
  HostJudge(const CpuCode& code, const PairingCheck& pairing_check, ThreadPool& pool)
      : Judge(code, pool), pairing_check_(pairing_check) {}

 private:
  Status Decide(std::span<Item> items, uint32_t l, Urgency /*urgency*/,
                Scope scope) const override {
    Hearing hearing(items, l, scope, code_, pool_);
    if (hearing.has_parties()) hearing.Decide(pairing_check_, NewSeed(items));
    return {};
  }

  const PairingCheck& pairing_check_;
};

}  // namespace

std::unique_ptr<Judge> NewHostJudge(const CpuCode& code, const PairingCheck& pairing_check,
                                    ThreadPool& pool) {
  return std::make_unique<HostJudge>(code, pairing_check, pool);
}

}  // namespace fk20
