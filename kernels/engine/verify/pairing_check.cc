#include "kernels/engine/verify/pairing_check.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "kernels/base/spec.h"
#include "kernels/curve/blst_interop.h"
#include "kernels/curve/group_law.h"

namespace fk20 {
namespace {

constexpr size_t kWindowBits = 8, kMostTasks = 8;
constexpr size_t kLargestCell = std::ranges::max(kCellSizes);

}  // namespace

void ClaimSums::Add(const G1& more_left, const G1& more_right, std::span<const Fr> more_remainder) {
  left = left + more_left;
  right = right + more_right;
  for (size_t i = 0; i < remainder.size(); ++i) remainder[i] += more_remainder[i];
}

PairingCheck::PairingCheck(const TrustedSetup& setup, ThreadPool& pool)
    : setup_(setup),
      pool_(pool),
      multiples_(WindowTable(setup.g1().first(kLargestCell), kWindowBits)) {}

bool PairingCheck::Holds(const ClaimSums& sums) const {
  blst_fp12 sides[2];
  pool_.ForEach(2, [&](size_t side) {
    const G1 sum = side == 0 ? sums.right + Unit::MinusOne() * Commit(sums.remainder) : sums.left;
    sides[side] = MillerLoop(sum.ToAffine(), setup_.lines(side * sums.remainder.size()).data());
  });
  return PairingsAgree(sides[0], sides[1]);
}

G1 PairingCheck::Commit(std::span<const Fr> remainder) const {
  if (std::ranges::all_of(remainder.subspan(1), &Fr::IsZero)) remainder = remainder.first(1);
  std::vector<blst_scalar> scalars;
  for (const Fr& coefficient : remainder) scalars.push_back(ToBlst(coefficient));
  // Each piece repeats the doublings.
  std::vector<G1> pieces(
      std::min({scalars.size(), kMostTasks, std::bit_floor<size_t>(pool_.threads())}));
  const size_t terms = scalars.size() / pieces.size();
  pool_.ForEach(pieces.size(), [&](size_t task) {
    const size_t first = task * terms;
    const uint8_t* const own[] = {scalars[first].b, nullptr};
    blst_p1 piece;
    blst_p1s_mult_wbits(&piece, &multiples_[first << (kWindowBits - 1)], kWindowBits, terms, own,
                        kScalarBits, nullptr);
    pieces[task] = G1::FromAffine(FromBlst(piece));
  });
  return std::accumulate(pieces.begin(), pieces.end(), G1::Infinity());
}

bool PairingCheck::HoldsForAll(std::span<const ClaimSums* const> sums) const {
  ClaimSums total = *sums.front();
  for (const ClaimSums* more : sums.subspan(1)) total.Add(more->left, more->right, more->remainder);
  return Holds(total);
}

std::vector<uint8_t> PairingCheck::HoldsForEach(std::span<const ClaimSums* const> sums) const {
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
