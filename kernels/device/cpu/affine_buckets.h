// Sums of a stranger's points in affine coordinates, where additions that share an inversion take
// six products each. Equal, opposite and infinite points are exact, and cost no more than others.
#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

#include "kernels/curve/g1.h"

namespace fk20 {

// None may depend on another before Finish.
class PendingAdditions {
 public:
  PendingAdditions() { pending_.reserve(kMost); }

  void Add(Affine& sum, const Affine& term);
  void Finish();

 private:
  static constexpr size_t kMost = 512;

  struct Addition {
    Affine* sum;
    const Affine* term;
    Fp run, scaled_rise;  // The rise is times all the runs before it.
  };

  std::vector<Addition> pending_;
  Fp runs_ = Fp::One();
};

class AffineBuckets {
 public:
  // So many entries make each round of additions worth its inversion, and fit a core's cache.
  static constexpr size_t kGoodLoad = 2048;

  // The sum in each bucket. for_each_entry(put) calls put(bucket, point, negated), and is run
  // twice.
  std::vector<Affine> Sum(size_t buckets, const auto& for_each_entry) {
    counts_.assign(buckets, 0);
    for_each_entry([&](size_t bucket, const Affine&, bool) { ++counts_[bucket]; });
    starts_.resize(buckets);
    std::partial_sum(counts_.begin(), counts_.end(), starts_.begin());
    sorted_.resize(starts_.back());
    for_each_entry([&](size_t bucket, const Affine& point, bool negated) {
      sorted_[--starts_[bucket]] = {point.x, negated ? -point.y : point.y};
    });
    return SumSorted();
  }

 private:
  std::vector<Affine> SumSorted();

  std::vector<size_t> counts_, starts_;  // [bucket]
  std::vector<Affine> sorted_;
  PendingAdditions additions_;
};

}  // namespace fk20
