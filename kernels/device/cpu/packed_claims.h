// Verification's work on points, in lanes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <span>
#include <vector>

#include "kernels/curve/encoding.h"
#include "kernels/curve/group_law.h"
#include "kernels/device/cpu/buckets.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/device/cpu/packed_points.h"

FK20_BEGIN_FLAT
namespace fk20 {

// A point in each lane. The first pass of Decompress only tells which roots it wants.
template <typename F>
void DecompressPack(std::span<const CompressedPoint> compressed, DecodedPoint* decoded) {
  Each<Fp> roots = {};
  const auto root = [&](int lane) -> Fp& { return roots[lane]; };
  for (size_t i = 0; i < compressed.size(); ++i) {
    Decompress(compressed[i], decoded[i].point,
               [&](const Fp& square) { return roots[i] = square; });
  }
  if (!std::ranges::all_of(roots, &Fp::IsZero)) {
    F::Run([&] { PowerOf(F::Load(root), SquareRootExponent()).Store(root); });
  }
  for (size_t i = 0; i < compressed.size(); ++i) {
    decoded[i].fault =
        Decompress(compressed[i], decoded[i].point, [&](const Fp&) { return roots[i]; });
  }
}

template <typename F>
void CheckSubgroupOfPack(std::span<DecodedPoint> decoded) {
  Each<G1> points;
  points.fill(G1::Infinity());
  for (size_t i = 0; i < decoded.size(); ++i) points[i] = G1::FromAffine(decoded[i].point);
  if (std::ranges::all_of(points, &G1::IsInfinity)) return;
  const LaneMask inside =
      AreInSubgroup(LoadPoints<F>([&](int lane) -> G1& { return points[lane]; }));
  for (int i = 0; i < std::ssize(decoded); ++i) {
    if (!inside[i]) decoded[i].fault = PointFault::kOutsideSubgroup;
  }
}

// A row in each lane.
template <typename F>
void SumRowsInLanes(std::span<const Affine> points, G1* sums) {
  const size_t length = points.size() / kLanes;
  F::Run([&]() FK20_FLAT_LAMBDA {
    auto sum = Projective<F>::Infinity();
    for (size_t i = 0; i < length; ++i) {
      Each<G1> terms =
          ForLanes([&](int lane) { return G1::FromAffine(points[lane * length + i]); });
      sum = AddInLanes(sum, LoadPoints<F>([&](int lane) -> G1& { return terms[lane]; }));
    }
    StorePoints(sum, [&](int lane) -> G1& { return sums[lane]; });
  });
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
    return JoinWindows(std::span(sums).first(size_t{2} * windows_), width_);
  }

  void Fill(std::span<const Multiple> terms, uint32_t first, std::span<Point> buckets) const {
    std::ranges::fill(buckets, Point::Infinity());
    for (const Multiple& term : terms) {
      if (term.point.IsInfinity()) continue;
      const auto digits = ForLanes([&](int lane) {
        const uint32_t window = (first + lane) / 2;
        return window < windows_ ? SignedDigit(term.scalar.half[lane % 2], window, width_) : 0;
      });
      AddToBuckets<F>(term.point, digits, buckets);
    }
  }

  // The sum of i times bucket i.
  static Point Weigh(std::span<const Point> buckets) {
    Point tail = buckets.back(), sum = tail;
    for (size_t i = buckets.size() - 2; i > 0; --i) {
      tail = AddInLanes(tail, buckets[i]);
      sum = AddInLanes(sum, tail);
    }
    return sum;
  }

  uint32_t width_, windows_;
};

}  // namespace fk20
FK20_END_FLAT
