// The host's share of verification. See stages/claims.h.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/base/blst_api.h"
#include "kernels/base/thread_pool.h"
#include "kernels/curve/g1.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/field/field.h"
#include "kernels/setup/trusted_setup.h"

namespace fk20 {

// Weighted sums over some claims. They are all true if e(left, [τ^l]) = e(right - [I(τ)], [1]),
// but for a chance of 2^-128.
struct ClaimSums {
  explicit ClaimSums(uint32_t l) : remainder(l, Fr::Zero()) {}

  void Add(const G1& more_left, const G1& more_right, std::span<const Fr> more_remainder);

  G1 left = G1::Infinity(), right = G1::Infinity();
  std::vector<Fr> remainder;  // I
};

// Any thread may use it. The setup must outlive it.
class PairingCheck {
 public:
  PairingCheck(const TrustedSetup& setup, const CpuCode& code, ThreadPool& pool);

  // One pairing check, and an MSM of l terms unless the remainder is constant.
  bool Holds(const ClaimSums& sums) const;

  // Whether it holds for each. One check decides if it holds for all. Otherwise it tries groups of
  // √n, and then the members of the groups that fail.
  std::vector<uint8_t> HoldsForEach(std::span<const ClaimSums* const> sums) const;

 private:
  // [I(τ)]
  G1 Commit(std::span<const Fr> remainder) const;
  // [τ^power], times the digit.
  Affine Entry(size_t power, int32_t digit) const;
  bool HoldsForAll(std::span<const ClaimSums* const> sums) const;

  const TrustedSetup& setup_;
  const CpuCode& code_;
  ThreadPool& pool_;
  std::vector<blst_p1_affine> multiples_;  // Of the first powers of τ, in blst's layout.
};

}  // namespace fk20
