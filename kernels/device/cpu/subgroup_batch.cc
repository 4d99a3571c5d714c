#include "kernels/device/cpu/subgroup_batch.h"

#include <cstdlib>

#include "kernels/base/blst_api.h"
#include "kernels/curve/blst_interop.h"
#include "kernels/device/cpu/affine_buckets.h"

namespace fk20 {

bool AreAllInSubgroup(std::span<const DecodedPoint> points, const Seed& seed) {
  using Passes = SubgroupPasses;
  constexpr size_t kBuckets = Passes::kLargestDigit + 1, kRounds = 4, kAtOnce = 4;
  static_assert(Passes::kPasses % kAtOnce == 0);

  AffineBuckets buckets;
  std::vector<std::array<uint16_t, kAtOnce>> draws(points.size());
  for (size_t first = 0; first < Passes::kPasses; first += kAtOnce) {
    seed.Fill(Passes::kFirstStream + first, std::as_writable_bytes(std::span(draws)));
    const std::vector<Affine> by_digit = buckets.Sum(kAtOnce * kBuckets, [&](const auto& put) {
      for (size_t i = 0; i < points.size(); ++i) {
        for (size_t pass = 0; pass < kAtOnce; ++pass) {
          const int digit = Passes::DigitOf(draws[i][pass]);
          if (digit != 0) put(pass * kBuckets + std::abs(digit), points[i].point, digit < 0);
        }
      }
    });
    const std::vector<Affine> rounds = buckets.Sum(kAtOnce * kRounds, [&](const auto& put) {
      for (size_t i = 0; i < by_digit.size(); ++i) {
        int place = 1;
        for (size_t round = 0; round < kRounds; ++round, place *= 3) {
          const int factor = Passes::FactorOf(static_cast<int>(i % kBuckets), place);
          if (factor != 0) put(i / kBuckets * kRounds + round, by_digit[i], factor < 0);
        }
      }
    });
    for (const Affine& sum : rounds) {
      const blst_p1_affine point = ToBlst(sum);
      if (!blst_p1_affine_in_g1(&point)) return false;
    }
  }
  return true;
}

}  // namespace fk20
