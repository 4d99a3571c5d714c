#include "kernels/pipeline/equation.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/curve/blst_interop.h"
#include "kernels/curve/group_law.h"
#include "kernels/spec.h"

namespace fk20 {
namespace {

constexpr size_t kWindowBits = 8, kTermsPerTask = 16;
constexpr size_t kLargestCell = std::ranges::max(kCellSizes);

}  // namespace

void ClaimSums::Add(const G1& more_left, const G1& more_right, std::span<const Fr> more_remainder) {
  left = left + more_left;
  right = right + more_right;
  for (size_t i = 0; i < remainder.size(); ++i) remainder[i] += more_remainder[i];
}

Equation::Equation(std::shared_ptr<const Setup> setup, ThreadPool& pool)
    : setup_(std::move(setup)),
      pool_(pool),
      multiples_(blst_p1s_mult_wbits_precompute_sizeof(kWindowBits, kLargestCell) /
                 sizeof(blst_p1_affine)) {
  const blst_p1_affine* const points[] = {setup_->g1().data(), nullptr};
  blst_p1s_mult_wbits_precompute(multiples_.data(), kWindowBits, points, kLargestCell);
}

bool Equation::Holds(const ClaimSums& sums) const {
  const size_t l = sums.remainder.size();
  std::vector<blst_scalar> negated;
  for (const Fr& coefficient : sums.remainder) negated.push_back(ToBlst(-coefficient));
  // The MSM, in pieces, and the left side, all at once.
  std::vector<G1> pieces((l + kTermsPerTask - 1) / kTermsPerTask);
  blst_fp12 left;
  pool_.ForEach(pieces.size() + 1, [&](size_t task) {
    if (task == pieces.size()) {
      left = MillerLoop(sums.left.ToAffine(), setup_->g2()[l]);
      return;
    }
    const size_t first = task * kTermsPerTask;
    const byte* const scalars[] = {negated[first].b, nullptr};
    blst_p1 piece;
    blst_p1s_mult_wbits(&piece, &multiples_[first << (kWindowBits - 1)], kWindowBits,
                        std::min(l, kTermsPerTask), scalars, kScalarBits, nullptr);
    pieces[task] = G1::FromAffine(FromBlst(piece));
  });
  const G1 right = std::accumulate(pieces.begin(), pieces.end(), sums.right);
  return PairingsAgree(left, MillerLoop(right.ToAffine(), setup_->g2()[0]));
}

bool Equation::HoldsForAll(std::span<const ClaimSums* const> sums) const {
  ClaimSums total = *sums.front();
  for (const ClaimSums* more : sums.subspan(1)) total.Add(more->left, more->right, more->remainder);
  return Holds(total);
}

std::vector<uint8_t> Equation::HoldsForEach(std::span<const ClaimSums* const> sums) const {
  const size_t n = sums.size();
  std::vector<uint8_t> holds(n, n == 0 || HoldsForAll(sums));
  if (n <= 1 || holds[0] != 0) return holds;
  const auto size = static_cast<size_t>(std::ceil(std::sqrt(n)));
  pool_.ForEach((n + size - 1) / size, [&](size_t group) {
    const auto members = sums.subspan(group * size, std::min(size, n - group * size));
    const bool all = members.size() > 1 && members.size() < n && HoldsForAll(members);
    pool_.ForEach(members.size(),
                  [&](size_t i) { holds[group * size + i] = all || Holds(*members[i]); });
  });
  return holds;
}

}  // namespace fk20
