// Stage 3: multi-scalar multiplications of l terms, against the comb's table.
//
// There are no buckets. At each step the digits pick one entry from each group for each half, and
// these are added up. Horner's rule then joins the steps, so all the terms share their doublings.
#pragma once

#include <cstdint>

#include "kernels/curve/accumulator.h"
#include "kernels/curve/g1.h"
#include "kernels/fk20/comb.h"
#include "kernels/fk20/stage.h"
#include "kernels/fk20/table.h"

namespace fk20 {

// Asks for an entry ahead of its use. It may straddle two cache lines.
FK20_HD void Prefetch(const Affine* entry) {
  const char* bytes = reinterpret_cast<const char*>(entry);
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0]; prefetch.global.L2 [%0 + 64];" ::"l"(bytes));
#else
  __builtin_prefetch(bytes);
  __builtin_prefetch(bytes + 64);
#endif
}

// One step of one MSM; or, if that would leave the device idle, one of several parts of it.
struct SumTableEntries {
  static constexpr auto kKind = StageKind::kThread;
  static constexpr auto kName = "3 sum table entries";

  Table table;
  uint32_t msms, blobs, first_step, steps, parts;
  const uint32_t* digits;  // From TransposeDigits.
  G1* sums;                // [step][part][msm][blob]

  uint32_t size() const { return parts * msms * blobs * steps; }

  FK20_HD void operator()(uint32_t index) const {
    const Comb& comb = table.comb;
    const uint32_t rows = msms * blobs, step = index % steps;
    const uint32_t row = index / steps % rows, part = index / steps / rows;
    const Affine* entries = table.EntriesOf(row / blobs % comb.msms());
    const uint32_t* own = digits + (row * comb.steps() + first_step + step) * (comb.bases() / 16);
    const uint32_t first = part * comb.picks() / parts, end = (part + 1) * comb.picks() / parts;

    Accumulator sum;
    Pick next = Look(entries, own, first);
    FK20_NO_UNROLL
    for (uint32_t pick = first; pick < end; ++pick) {
      const Pick now = next;
      if (pick + 1 < end) next = Look(entries, own, pick + 1);
      sum.Add({now.entry->x, Select(now.negated, -now.entry->y, now.entry->y)});
      if (pick + 1 == (end < comb.groups ? end : comb.groups)) sum.MultiplyByLambda();
    }
    sums[(step * parts + part) * rows + row] = sum.Sum();
  }

 private:
  struct Pick {
    const Affine* entry;
    bool negated;
  };

  // The λ half comes first, so that its sum is multiplied by λ just once.
  FK20_HD Pick Look(const Affine* entries, const uint32_t* own, uint32_t pick) const {
    const Comb& comb = table.comb;
    const bool lambda = pick < comb.groups;
    const Comb::Group group = comb.group(lambda ? pick : pick - comb.groups);
    const uint32_t low = (lambda ? comb.bases() : 0) + group.first_base;
    const uint64_t words = uint64_t{own[(low + group.bases - 1) / 32]} << 32 | own[low / 32];
    const auto bits = static_cast<uint32_t>(words >> low % 32);
    const bool negated = (bits & group.entries()) == 0;
    const uint32_t index = (negated ? ~bits : bits) & (group.entries() - 1);
    const Affine* entry = entries + group.first_entry + index;
    Prefetch(entry);
    return {entry, negated};
  }
};

// Horner's rule: each `fan_in` neighbouring layers of points become one, in which a layer counts
// 2^doublings times as much as the one before it.
struct FoldPoints {
  static constexpr auto kKind = StageKind::kPoint;
  static constexpr auto kName = "3 fold";

  uint32_t count;   // Points in a layer.
  uint32_t stride;  // From one layer to the next.
  uint32_t layers, fan_in, doublings;
  G1* points;
  // If all the layers become one, it goes here. Otherwise each result replaces its first layer.
  G1* totals;
  bool resume;  // The totals hold the layer after the last.

  Extent extent() const { return {1, layers / fan_in * count}; }

  template <typename Law>
  FK20_HD void Run(uint32_t /*row*/, uint32_t i) const {
    G1* own = points + i / count * fan_in * stride + i % count;
    const bool last = layers == fan_in;
    uint32_t layer = fan_in;
    G1 sum = last && resume ? totals[i] : own[--layer * stride];
    FK20_NO_UNROLL
    while (layer-- > 0) {
      if (doublings > 0) sum = Law::Double(sum, doublings);
      sum = Law::Add(sum, own[layer * stride]);
    }
    (last ? totals[i] : *own) = sum;
  }
};

}  // namespace fk20
