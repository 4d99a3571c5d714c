// Stage 3: multi-scalar multiplications of l terms, against the table.
//
// There are no buckets. For each window of the scalars, the digits pick table entries, which are
// added up. Horner's rule then joins the windows, so all the terms share one chain of doublings.
#pragma once

#include <cstdint>

#include "kernels/curve/accumulator.h"
#include "kernels/curve/g1.h"
#include "kernels/curve/scalar.h"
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

// An inlined addition is some 70 KB of code. If a block's warps go through it together, they share
// the instruction fetches, which is worth 4% of an H100's throughput. No result depends on it.
FK20_HD void KeepInStep() {
#ifdef __CUDA_ARCH__
  __syncthreads();
#endif
}

// One window of one MSM; or, if that would leave the device idle, one of several parts of it.
struct SumTableEntries {
  static constexpr auto kKind = StageKind::kThread;
  static constexpr auto kName = "3 sum table entries";

  Table table;
  uint32_t l, msms, blobs, parts;
  const SplitScalar* scalars;  // [msm][blob][l]
  G1* sums;                    // [part][msm][blob][window]

  uint32_t size() const { return parts * msms * blobs * WindowCount(table.width); }

  FK20_HD void operator()(uint32_t index) const {
    const uint32_t windows = WindowCount(table.width), window = index % windows;
    const uint32_t row = index / windows % (msms * blobs), part = index / windows / (msms * blobs);
    const uint32_t terms = l / parts, first_base = row / blobs * l + part * terms;
    const SplitScalar* own = scalars + row * l + part * terms;

    // The λ halves come first, so that their sum is multiplied by λ just once.
    struct Pick {
      const Affine* entry;
      int32_t digit;
    };
    const auto pick = [&](uint32_t step) {
      const uint32_t i = step & (terms - 1);
      const int32_t digit = SignedDigit(own[i].half[step < terms], window, table.width);
      const int32_t size = digit < 0 ? -digit : digit;
      return Pick{table.Multiples(first_base + i) + (size == 0 ? 0 : size - 1), digit};
    };

    Accumulator sum;
    Pick next = pick(0);
    FK20_NO_UNROLL
    for (uint32_t step = 0; step < 2 * terms; ++step) {
      KeepInStep();
      const Pick now = next;
      Affine entry = *now.entry;
      next = pick(step + 1);
      Prefetch(next.entry);
      if (step == terms) sum.MultiplyByLambda();
      entry.y = Select(now.digit < 0, -entry.y, entry.y);
      if (now.digit != 0) sum.Add(entry);
    }
    sums[index] = sum.Sum();
  }
};

// Adds `layers` arrays of points, which lie back to back, into the first.
struct FoldPoints {
  static constexpr auto kKind = StageKind::kPoint;
  static constexpr auto kName = "3 fold parts";

  uint32_t layers, count;
  G1* points;  // [layer][count]

  Extent extent() const { return {1, count}; }

  template <typename Law>
  FK20_HD void Run(uint32_t /*row*/, uint32_t i) const {
    G1 sum = points[i];
    FK20_NO_UNROLL
    for (uint32_t layer = 1; layer < layers; ++layer) {
      sum = Law::Add(sum, points[layer * count + i]);
    }
    points[i] = sum;
  }
};

struct JoinWindows {
  static constexpr auto kKind = StageKind::kPoint;
  static constexpr auto kName = "3 join windows";

  uint32_t width, count;
  const G1* sums;  // [count][window]
  G1* results;     // [count]

  Extent extent() const { return {1, count}; }

  template <typename Law>
  FK20_HD void Run(uint32_t /*row*/, uint32_t i) const {
    const uint32_t windows = WindowCount(width);
    G1 result = sums[i * windows + windows - 1];
    FK20_NO_UNROLL
    for (uint32_t window = windows - 1; window-- > 0;) {
      result = Law::Add(Law::Double(result, width), sums[i * windows + window]);
    }
    results[i] = result;
  }
};

}  // namespace fk20
