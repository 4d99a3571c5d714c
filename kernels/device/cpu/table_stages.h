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
  constexpr uint32_t kBlock = AffineSums<F>::kMost;
  const uint32_t items = stage.extent().columns, blocks = (items + kBlock - 1) / kBlock;
  pool.ForEach(size_t{stage.parts} * blocks, [&](uint32_t task) {
    const uint32_t part = task / blocks, first = task % blocks * kBlock;
    const uint32_t count = std::min(kBlock, items - first);
    std::vector<SumTableEntries::Picks> picks;
    picks.reserve(count);
    for (uint32_t n = 0; n < count; ++n) picks.push_back(stage.PicksOf(part, first + n));

    std::vector<SignedPoint> picked(count);
    const auto term = [&](uint32_t n) { return picked[n]; };
    const auto sums = std::make_unique_for_overwrite<AffineSums<F>>();
    F::Run([&] {
      // From local copies, the compiler finds a round's group once for all the sums.
      const Comb comb = stage.table.comb;
      const uint32_t begin = picks.front().first, end = picks.front().end;
      // Picking an entry also asks for it, so that is done a round ahead.
      const auto pick = [&](uint32_t n, uint32_t round) {
        const SumTableEntries::Picks own = {comb, picks[n].entries, picks[n].digits, begin, end};
        const auto [entry, negated] = own[round];
        picked[n] = {entry, negated};
      };
      for (uint32_t n = 0; n < count; ++n) pick(n, begin);
      sums->Start(count, term);
      for (uint32_t n = 0; n < count; ++n) pick(n, begin + 1);
      for (uint32_t round = begin + 1;; ++round) {
        if (picks.front().EndsLambdaHalf(round)) sums->MultiplyByLambda();
        if (round == end) break;
        sums->Add(term, [&](uint32_t n) { pick(n, round + 1); });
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
