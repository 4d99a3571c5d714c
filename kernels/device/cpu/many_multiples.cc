#include "kernels/device/cpu/many_multiples.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <ranges>
#include <vector>

#include "kernels/base/blst_api.h"
#include "kernels/curve/blst_interop.h"
#include "kernels/device/cpu/affine_buckets.h"

namespace fk20 {
namespace {

struct HalfTerm {
  Affine point;
  Limbs<4> factor;
};

std::vector<HalfTerm> HalvesOf(std::span<const Multiple> terms) {
  std::vector<HalfTerm> halves;
  halves.reserve(2 * terms.size());
  for (const auto& [point, scalar] : terms) {
    for (const int half : {0, 1}) {
      if (point.IsInfinity() || scalar.half[half] == Limbs<4>{}) continue;
      halves.push_back({{half == 0 ? point.x : point.x * Beta(), point.y}, scalar.half[half]});
    }
  }
  return halves;
}

// Each window has the buckets 0 to `top`, a power of two. This leaves in its bucket 2^b the sum of
// all those whose number has bit b. From the highest bit down, those that have it are added to
// those that lack it, and are then halved in their turn.
void FoldToBits(std::span<Affine> buckets, size_t top) {
  PendingAdditions additions;
  for (size_t half = top / 2; half > 0; half /= 2) {
    for (size_t first = 0; first < buckets.size(); first += top + 1) {
      Affine* const own = &buckets[first];
      for (size_t i = 1; i < half; ++i) additions.Add(own[i], own[half + i]);
      for (size_t bit = 2 * half; bit < top; bit *= 2) {
        for (size_t i = bit; i < bit + half; ++i) additions.Add(own[i], own[half + i]);
      }
    }
    additions.Finish();
  }
}

}  // namespace

G1 SumManyMultiples(std::span<const Multiple> terms) {
  const std::vector<HalfTerm> halves = HalvesOf(terms);
  if (halves.empty()) return G1::Infinity();

  constexpr uint32_t kWidest = 14;
  const uint32_t bits = SignedBits(terms);
  const auto windows_of = [&](uint32_t width) { return (bits + width - 1) / width; };
  const uint32_t width =
      std::ranges::min(std::views::iota(1U, kWidest + 1), {}, [&](uint32_t each) {
        return windows_of(each) * (halves.size() + (size_t{1} << (each - 1)));
      });
  const size_t top = size_t{1} << (width - 1);

  AffineBuckets buckets;
  blst_p1 sum = {};
  for (uint32_t lowest = windows_of(width); lowest > 0;) {
    const uint32_t windows =
        std::clamp<size_t>(AffineBuckets::kGoodLoad / halves.size(), 1, lowest);
    lowest -= windows;
    std::vector<Affine> sums = buckets.Sum(windows * (top + 1), [&](const auto& put) {
      for (uint32_t window = 0; window < windows; ++window) {
        for (const auto& [point, factor] : halves) {
          const int32_t digit = SignedDigit(factor, lowest + window, width);
          if (digit != 0) put(window * (top + 1) + std::abs(digit), point, digit < 0);
        }
      }
    });
    FoldToBits(sums, top);
    for (uint32_t bit = windows * width; bit-- > 0;) {
      const blst_p1_affine term = ToBlst(sums[bit / width * (top + 1) + (1U << bit % width)]);
      blst_p1_double(&sum, &sum);
      blst_p1_add_or_double_affine(&sum, &sum, &term);
    }
  }
  return ToG1(sum);
}

}  // namespace fk20
