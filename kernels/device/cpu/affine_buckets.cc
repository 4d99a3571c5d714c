#include "kernels/device/cpu/affine_buckets.h"

#include <algorithm>

namespace fk20 {

void PendingAdditions::Add(Affine& sum, const Affine& term) {
  if (term.IsInfinity()) return;
  if (sum.IsInfinity()) {
    sum = term;
    return;
  }
  Fp run = term.x - sum.x, rise = term.y - sum.y;
  if (run.IsZero()) {
    if (!rise.IsZero()) {
      sum = Affine::Infinity();
      return;
    }
    run = sum.y + sum.y;
    rise = sum.x.Square().Times<3>();
  }
  pending_.push_back({&sum, &term, run, rise * runs_});
  runs_ *= run;
  if (pending_.size() == kMost) Finish();
}

void PendingAdditions::Finish() {
  if (pending_.empty()) return;
  Fp inverse = runs_.Inverse();
  for (; !pending_.empty(); pending_.pop_back()) {
    const auto& [sum, term, run, scaled_rise] = pending_.back();
    const Fp slope = scaled_rise * inverse;
    inverse *= run;
    sum->x = slope.Square() - sum->x - term->x;
    sum->y = slope * (term->x - sum->x) - term->y;
  }
  runs_ = Fp::One();
}

// Each round halves every bucket's list.
std::vector<Affine> AffineBuckets::SumSorted() {
  while (std::ranges::max(counts_) > 1) {
    for (size_t bucket = 0; bucket < counts_.size(); ++bucket) {
      Affine* const own = sorted_.data() + starts_[bucket];
      const size_t pairs = counts_[bucket] / 2, left = counts_[bucket] -= pairs;
      for (size_t i = 0; i < pairs; ++i) additions_.Add(own[i], own[left + i]);
    }
    additions_.Finish();
  }
  std::vector<Affine> sums(counts_.size(), Affine::Infinity());
  for (size_t bucket = 0; bucket < sums.size(); ++bucket) {
    if (counts_[bucket] > 0) sums[bucket] = sorted_[starts_[bucket]];
  }
  return sums;
}

}  // namespace fk20
