// Verification's work on points, in lanes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <ranges>
#include <span>
#include <vector>

#include "kernels/curve/encoding.h"
#include "kernels/curve/group_law.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/device/cpu/packed_points.h"

FK20_BEGIN_FLAT
namespace fk20 {

// A point in each lane. The first pass of Decompress only tells which roots it wants.
template <typename F>
void DecodeInPacks(std::span<const CompressedPoint> compressed, DecodedPoint* decoded) {
  Each<Fp> roots = {};
  const auto root = [&](int lane) -> Fp& { return roots[lane]; };
  for (size_t i = 0; i < compressed.size(); ++i) {
    Decompress(compressed[i], decoded[i].point,
               [&](const Fp& square) { return roots[i] = square; });
  }
  F::Run([&] { PowerOf(F::Load(root), SquareRootExponent()).Store(root); });

  Each<G1> points;
  points.fill(G1::Infinity());
  for (size_t i = 0; i < compressed.size(); ++i) {
    decoded[i].fault =
        Decompress(compressed[i], decoded[i].point, [&](const Fp&) { return roots[i]; });
    points[i] = G1::FromAffine(decoded[i].point);
  }
  LaneMask inside = false;
  F::Run([&] {
    const auto packed = LoadPoints<F>([&](int lane) -> G1& { return points[lane]; });
    inside = SubgroupDefect<Alone<F>>(packed).z.IsZero();
  });
  for (int i = 0; i < std::ssize(compressed); ++i) {
    if (!inside[i]) decoded[i].fault = PointFault::kOutsideSubgroup;
  }
}

// Pippenger's method with a window in each lane: a lane has its own buckets, so no two collide. The
// points are a stranger's, so the formulas are the complete ones.
template <typename F>
class BucketSum {
 public:
  static G1 Of(std::span<const Multiple> terms) {
    const uint32_t bits = SignedBits(terms);
    const auto cost = [&](uint32_t width) {
      return BucketSum(bits, width).packs() * (terms.size() + (size_t{1} << width) + kJoining);
    };
    return BucketSum(bits, std::ranges::min(std::views::iota(1U, kWidest + 1), {}, cost))
        .Sum(terms);
  }

 private:
  using Law = Alone<F>;
  using Point = Projective<F>;

  static constexpr size_t kJoining = 6;   // A pack's windows are joined one by one.
  static constexpr uint32_t kWidest = 9;  // The buckets then fill 400 KB.

  BucketSum(uint32_t bits, uint32_t width) : width_(width), windows_((bits + width - 1) / width) {}

  // Lanes 2n and 2n + 1 have window n of the two halves.
  uint32_t packs() const { return (2 * windows_ + kLanes - 1) / kLanes; }

  G1 Sum(std::span<const Multiple> terms) const {
    std::vector<G1> sums(size_t{packs()} * kLanes);
    std::vector<Point> buckets((1U << (width_ - 1)) + 1);
    for (uint32_t first = 0; first < sums.size(); first += kLanes) {
      F::Run([&] {
        Fill(terms, first, buckets);
        StorePoints(Weigh(buckets), [&](int lane) -> G1& { return sums[first + lane]; });
      });
    }
    G1 total = G1::Infinity();
    for (size_t n = windows_; n-- > 0;) {
      total = OneThread::Double(total, width_) + sums[2 * n] + Unit::Lambda() * sums[2 * n + 1];
    }
    return total;
  }

  // A term goes to the bucket of its digit's size. Nothing reads bucket 0.
  void Fill(std::span<const Multiple> terms, uint32_t first, std::span<Point> buckets) const {
    std::ranges::fill(buckets, Point::Infinity());
    for (const Multiple& term : terms) {
      if (term.point.IsInfinity()) continue;
      const auto digits = ForLanes([&](int lane) {
        const uint32_t window = (first + lane) / 2;
        return window < windows_ ? SignedDigit(term.scalar.half[lane % 2], window, width_) : 0;
      });
      const auto part = [&](F Point::* which) {
        return [&, which](int lane) -> F& { return buckets[std::abs(digits[lane])].*which; };
      };
      const F y = F(term.point.y).NegatedWhere([&](int lane) { return digits[lane] < 0; });
      const Point sum = Law::Add(
          {F::Gather(part(&Point::x)), F::Gather(part(&Point::y)), F::Gather(part(&Point::z))},
          {F(term.point.x), y, F::One()});
      sum.x.Scatter(part(&Point::x));
      sum.y.Scatter(part(&Point::y));
      sum.z.Scatter(part(&Point::z));
    }
  }

  // The sum of i times bucket i.
  static Point Weigh(std::span<const Point> buckets) {
    Point tail = buckets.back(), sum = tail;
    for (size_t i = buckets.size() - 2; i > 0; --i) {
      tail = Law::Add(tail, buckets[i]);
      sum = Law::Add(sum, tail);
    }
    return sum;
  }

  uint32_t width_, windows_;
};

}  // namespace fk20
FK20_END_FLAT
