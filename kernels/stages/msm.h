// Stage 3: multi-scalar multiplications of l terms, against the comb's table.
//
// There are no buckets. At each step the digits pick one entry from each group for each half, and
// these are added up. Horner's rule then joins the steps, so all the terms share their doublings.
#pragma once

#include <cstdint>

#include "kernels/curve/accumulator.h"
#include "kernels/curve/g1.h"
#include "kernels/curve/group_law.h"
#include "kernels/stages/comb.h"
#include "kernels/stages/stage.h"
#include "kernels/stages/table.h"

namespace fk20 {

// Asks for an entry ahead of its use. It may straddle two cache lines.
FK20_HD void Prefetch(const Affine* entry) {
  const char* bytes = reinterpret_cast<const char*>(entry);
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0]; prefetch.global.L2 [%0 + 64];" ::"l"(bytes));
#else
  __builtin_prefetch(bytes, /*rw=*/0, /*locality=*/2);
  __builtin_prefetch(bytes + 64, /*rw=*/0, /*locality=*/2);
#endif
}

// One step of one MSM; or, if that would leave the device idle, one of several parts of it.
struct SumTableEntries {
  static constexpr auto kKind = StageKind::kPoint;
  static constexpr auto kName = "3 sum table entries";
  static constexpr Laws kLaws = {.tensor = true};

  Table table;
  uint32_t msms, blobs, first_step, steps, parts;
  const uint32_t* digits;  // From TransposeDigits.
  G1* sums;                // [step][part][msm][blob]

  Extent extent() const { return {parts, msms * blobs * steps}; }

  struct Pick {
    const Affine* entry;
    bool negated;
  };

  // A thread's entries. Those of the λ half come first, so that their sum is multiplied by λ once.
  struct Picks {
    const Comb& comb;
    const Affine* entries;
    const uint32_t* digits;
    uint32_t first, end;

    FK20_HD bool EndsLambdaHalf(uint32_t i) const {
      return i == (end < comb.groups ? end : comb.groups);
    }

    // Also asks for the entry. Past the end, the last one repeats.
    FK20_HD Pick operator[](uint32_t i) const {
      i = i < end ? i : end - 1;
      const bool lambda = i < comb.groups;
      const Comb::Group group = comb.group(lambda ? i : i - comb.groups);
      const uint32_t low = (lambda ? comb.bases() : 0) + group.first_base;
      const uint64_t words =
          uint64_t{digits[(low + group.bases - 1) / 32]} << 32 | digits[low / 32];
      const auto bits = static_cast<uint32_t>(words >> low % 32);
      const bool negated = (bits & group.entries()) == 0;
      const Affine* entry =
          entries + group.first_entry + ((negated ? ~bits : bits) & (group.entries() - 1));
      Prefetch(entry);
      return {entry, negated};
    }
  };

  FK20_HD Picks PicksOf(uint32_t part, uint32_t index) const {
    const Comb& comb = table.comb;
    const uint32_t step = index % steps, row = index / steps;
    return {.comb = comb,
            .entries = table.EntriesOf(row / blobs % comb.msms()),
            .digits = digits + (row * comb.steps() + first_step + step) * (comb.bases() / 16),
            .first = part * comb.picks() / parts,
            .end = (part + 1) * comb.picks() / parts};
  }
  FK20_HD G1& SumOf(uint32_t part, uint32_t index) const {
    return sums[(index % steps * parts + part) * msms * blobs + index / steps];
  }

  template <typename Law>
  FK20_HD void Run(uint32_t part, uint32_t index) const {
    const Picks picks = PicksOf(part, index);
    Pick now = picks[picks.first], next = picks[picks.first + 1];
    Accumulator<typename Law::F> sum(*now.entry, now.negated);
    FK20_NO_UNROLL
    for (uint32_t i = picks.first + 1;; ++i) {
      if (picks.EndsLambdaHalf(i)) sum.MultiplyByLambda();
      if (i == picks.end) break;
      now = next;
      next = picks[i + 1];
      sum.Add(*now.entry, now.negated);
    }
    const G1 total = Law::ToG1(sum.Sum());
    G1& target = SumOf(part, index);
    target = total;
    if (total.IsInfinity()) SumWithCare(picks, target);
  }

 private:
  // The entries of a sum come from different bases. So it takes a setup with a very special secret
  // for one to be infinity, or to meet its equal or its opposite.
  FK20_OUTLINE static void SumWithCare(const Picks picks, G1& sum) {
    sum = G1::Infinity();
    FK20_NO_UNROLL
    for (uint32_t i = picks.first; i < picks.end; ++i) {
      const Pick pick = picks[i];
      const Unit unit = i < picks.comb.groups ? Unit::Lambda() : Unit::One();
      sum = sum + (pick.negated ? -unit : unit) * G1::FromAffine(*pick.entry);
    }
  }
};

// Horner's rule: each `fan_in` neighbouring layers of points become one, in which a layer counts
// 2^doublings times as much as the one before it.
struct FoldPoints {
  static constexpr auto kKind = StageKind::kPoint;
  static constexpr auto kName = "3 fold";
  static constexpr Laws kLaws = {.team = true, .tensor = true};

  uint32_t count;   // Points in a layer.
  uint32_t stride;  // From one layer to the next.
  uint32_t layers, fan_in, doublings;
  G1* points;
  // If all the layers become one, it goes here. Otherwise each result replaces its first layer.
  G1* totals;
  bool resume;  // The totals hold the layer after the last.

  Extent extent() const { return {1, layers / fan_in * count}; }

  FK20_HD bool last() const { return layers == fan_in; }
  FK20_HD G1* FirstLayerOf(uint32_t i) const {
    return points + i / count * fan_in * stride + i % count;
  }

  template <typename Law>
  FK20_HD void Run(uint32_t /*row*/, uint32_t i) const {
    G1* own = FirstLayerOf(i);
    uint32_t layer = fan_in;
    auto sum = Law::From(last() && resume ? totals[i] : own[--layer * stride]);
    FK20_NO_UNROLL
    while (layer-- > 0) {
      if (doublings > 0) sum = Law::Double(sum, doublings);
      sum = Law::Add(sum, Law::From(own[layer * stride]));
    }
    (last() ? totals[i] : *own) = Law::ToG1(sum);
  }
};

}  // namespace fk20
