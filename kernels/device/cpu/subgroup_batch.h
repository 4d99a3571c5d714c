// Whether many points of the curve are all in the subgroup. See docs/algorithm.md, "Subgroup checks
// in a batch".
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/base/seed.h"
#include "kernels/device/cpu/buckets.h"
#include "kernels/device/cpu/cpu_code.h"

FK20_BEGIN_FLAT
namespace fk20 {

// A round adds each point -1, 0 or 1 times at random, and checks the sum. A pass makes four rounds
// at once, by one addition of each point to the bucket of its four factors: its digit.
struct SubgroupPasses {
  // No digit has a chance above 810/65536, and the 16th power of that is below 2^-101.
  static constexpr int kPasses = 16, kDigits = 81, kLargestDigit = kDigits / 2;
  static constexpr uint64_t kFirstStream = 1;

  static int DigitOf(uint16_t draw) { return draw % kDigits - kLargestDigit; }
  // A round's factor is that of one power of three in the digit, in balanced ternary.
  static int FactorOf(int digit, int place) { return (digit + kLargestDigit) / place % 3 - 1; }
};

// One point at a time.
bool AreAllInSubgroup(std::span<const DecodedPoint> points, const Seed& seed);

// A pass in each lane.
template <typename F>
class SubgroupBatch : SubgroupPasses {
 public:
  static bool Holds(std::span<const DecodedPoint> points, const Seed& seed) {
    std::vector<Draw> draws(points.size());
    std::vector<Point> buckets(kLargestDigit + 1);
    bool holds = true;
    for (int first = 0; first < kPasses && holds; first += F::kWidth) {
      seed.Fill(kFirstStream + first, std::as_writable_bytes(std::span(draws)));
      F::Run([&] {
        Fill(points, draws, buckets);
        for (int place = 1; place <= kLargestDigit; place *= 3) holds &= Passes(buckets, place);
      });
    }
    return holds;
  }

 private:
  using Point = Projective<F>;
  using Draw = std::array<uint16_t, F::kWidth>;

  static void Fill(std::span<const DecodedPoint> points, std::span<const Draw> draws,
                   std::span<Point> buckets) {
    std::ranges::fill(buckets, Point::Infinity());
    for (size_t i = 0; i < points.size(); ++i) {
      if (points[i].point.IsInfinity()) continue;
      std::array<int, F::kWidth> digits;
      for (int lane = 0; lane < F::kWidth; ++lane) digits[lane] = DigitOf(draws[i][lane]);
      AddToBuckets<F>(points[i].point, digits, buckets);
    }
  }

  static bool Passes(std::span<const Point> buckets, int place) {
    Point sum = Point::Infinity();
    for (int digit = 1; digit <= kLargestDigit; ++digit) {
      const int factor = FactorOf(digit, place);
      const auto& [x, y, z] = buckets[digit];
      if (factor != 0) sum = AddInLanes<F>(sum, {x, factor > 0 ? y : F(-y), z});
    }
    const LaneMask inside = AreInSubgroup(sum);
    bool all = true;
    for (int lane = 0; lane < F::kWidth; ++lane) all &= inside[lane];
    return all;
  }
};

}  // namespace fk20
FK20_END_FLAT
