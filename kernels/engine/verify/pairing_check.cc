#include "kernels/engine/verify/pairing_check.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "kernels/base/spec.h"
#include "kernels/curve/blst_interop.h"
#include "kernels/curve/group_law.h"

namespace fk20 {
namespace {

constexpr size_t kWindowBits = 8;
constexpr size_t kLargestCell = std::ranges::max(kCellSizes);

// The multiples 1 to 2^(kWindowBits - 1) of each. blst takes stack in proportion to the points, so
// it gets one at a time.
std::vector<blst_p1_affine> MultiplesOf(std::span<const blst_p1_affine> points) {
  std::vector<blst_p1_affine> table(points.size() << (kWindowBits - 1));
  for (size_t i = 0; i < points.size(); ++i) {
    const blst_p1_affine* const one[] = {&points[i], nullptr};
    blst_p1s_mult_wbits_precompute(&table[i << (kWindowBits - 1)], kWindowBits, one, 1);
  }
  return table;
}

}  // namespace

void ClaimSums::Add(const G1& more_left, const G1& more_right, std::span<const Fr> more_remainder) {
  left = left + more_left;
  right = right + more_right;
  for (size_t i = 0; i < remainder.size(); ++i) remainder[i] += more_remainder[i];
}

PairingCheck::PairingCheck(const TrustedSetup& setup, const CpuCode& code, ThreadPool& pool)
    : setup_(setup),
      code_(code),
      pool_(pool),
      multiples_(MultiplesOf(setup.g1().first(kLargestCell))) {}

bool PairingCheck::Holds(const ClaimSums& sums) const {
  return code_.Cancel({sums.left, setup_.lines(sums.remainder.size())},
                      {Commit(sums.remainder) + Unit::MinusOne() * sums.right, setup_.lines(0)});
}

G1 PairingCheck::Commit(std::span<const Fr> remainder) const {
  if (std::ranges::all_of(remainder.subspan(1), &Fr::IsZero)) remainder = remainder.first(1);
  std::vector<SplitScalar> scalars;
  for (const Fr& coefficient : remainder) scalars.push_back(SplitScalar::From(coefficient));

  constexpr uint32_t kSums = 2 * kHalfBits / kWindowBits, kRows = CpuCode::kMostLanes;
  std::vector<G1> sums(kSums);
  const auto sum_rows = [&](size_t task) {
    std::vector<Affine> rows;
    rows.reserve(kRows * scalars.size());
    for (uint32_t sum = task * kRows; sum < (task + 1) * kRows; ++sum) {
      for (size_t i = 0; i < scalars.size(); ++i) {
        rows.push_back(Entry(i, SignedDigit(scalars[i].half[sum % 2], sum / 2, kWindowBits)));
      }
    }
    code_.SumRows(rows, &sums[task * kRows]);
  };
  pool_.ForEach(kSums / kRows, sum_rows, scalars.size() == 1 ? kSums : 1);
  return JoinWindows(sums, kWindowBits);
}

Affine PairingCheck::Entry(size_t power, int32_t digit) const {
  if (digit == 0) return Affine::Infinity();
  const Affine point = FromBlst(multiples_[(power << (kWindowBits - 1)) + std::abs(digit) - 1]);
  return {point.x, digit < 0 ? -point.y : point.y};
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
