// The stages that read and build the comb's table, on affine sums. Only a setup with a contrived
// secret loses one, and then the stage's own items do that block again.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/base/thread_pool.h"
#include "kernels/device/cpu/affine_sums.h"
#include "kernels/stages/msm.h"
#include "kernels/stages/table.h"

FK20_BEGIN_FLAT
namespace fk20 {

template <typename F>
void RunInPacks(const SumTableEntries& stage, ThreadPool& pool) {
  // Full blocks are the least work, but each thread should have two.
  constexpr uint32_t kMost = AffineSums<F>::kMost;
  const uint32_t items = stage.extent().columns;
  const uint32_t block = items >= 2 * kMost * pool.threads() ? kMost : kMost / 2;
  const uint32_t blocks = (items + block - 1) / block;
  pool.ForEach(size_t{stage.parts} * blocks, [&](uint32_t task) {
    const uint32_t part = task / blocks, first = task % blocks * block;
    const uint32_t count = std::min(block, items - first);
    std::vector<SumTableEntries::Picks> picks;
    picks.reserve(count);
    for (uint32_t n = 0; n < count; ++n) picks.push_back(stage.PicksOf(part, first + n));

    const auto sums = std::make_unique_for_overwrite<AffineSums<F>>();
    F::Run([&] {
      // From local copies, the compiler finds a round's group once for all the sums.
      const Comb comb = stage.table.comb;
      const uint32_t begin = picks.front().first, end = picks.front().end;
      uint32_t round = begin;
      const auto term = [&](uint32_t n) {
        const SumTableEntries::Picks own = {comb, picks[n].entries, picks[n].digits, begin, end};
        const auto [entry, negated] = own[round];
        return SignedPoint{entry, negated};
      };
      sums->Start(count, term);
      for (++round;; ++round) {
        if (picks.front().EndsLambdaHalf(round)) sums->MultiplyByLambda();
        if (round == end) break;
        sums->Add(term);
      }
      sums->Store([&](uint32_t n) -> G1& { return stage.SumOf(part, first + n); });
    });
    for (uint32_t i = first; i < first + count; ++i) {
      stage.SumOf(part, i).z = Fp::One();
      if (sums->lost()) stage.Run<OneThread>(part, i);
    }
  });
}

template <typename F>
void RunInPacks(const ExtendTable& stage, ThreadPool& pool) {
  const uint32_t length = stage.length(), runs_per_block = AffineSums<F>::kMost / length;
  pool.ForEach((stage.size() + runs_per_block - 1) / runs_per_block, [&](uint32_t block) {
    const uint32_t first = block * runs_per_block;
    const uint32_t end = std::min(first + runs_per_block, stage.size());
    std::vector<Affine*> entries;
    std::vector<const Affine*> steps;
    for (uint32_t run = first; run < end; ++run) {
      Affine* const old = stage.EntriesOf(run);
      for (uint32_t n = 0; n < length; ++n) entries.push_back(old + n);
      steps.resize(entries.size(), &stage.StepOf(run));
    }
    const auto sums = std::make_unique_for_overwrite<AffineSums<F>>();
    F::Run([&] {
      sums->Start(entries.size(), [&](uint32_t n) { return SignedPoint{entries[n]}; });
      sums->Add([&](uint32_t n) { return SignedPoint{steps[n]}; });
      sums->Store([&](uint32_t n) -> Affine& { return entries[n][stage.filled()]; });
    });
    for (uint32_t run = first; run < end && sums->lost(); ++run) stage(run);
  });
}

}  // namespace fk20
FK20_END_FLAT
