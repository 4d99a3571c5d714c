#include "server/scheduler/fair_queue.h"

#include <numeric>
#include <utility>

namespace fk20 {
namespace {

constexpr size_t kTurnsPerBatch = 4;

size_t CostFrom(const Job& job, size_t first) {
  const std::vector<size_t>& costs = job.spec().costs;
  return std::reduce(costs.begin() + static_cast<ptrdiff_t>(first), costs.end());
}

}  // namespace

void FairQueue::Push(std::shared_ptr<Job> job, absl::Time now) {
  cost_ += CostFrom(*job, 0);
  entries_.push_back({.job = std::move(job), .arrival = now});
}

Batch FairQueue::Pop(size_t capacity, absl::Time now) {
  const BatchKey key = next_key();
  Batch batch;
  size_t taken = 0;
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const Job::Spec& spec = entry->job->spec();
    if (spec.key != key) {
      ++entry;
      continue;
    }

    const size_t begin = entry->next;
    const size_t turn_end = taken + capacity / kTurnsPerBatch;
    while (entry->next < spec.costs.size()) {
      const size_t with_item = taken + spec.costs[entry->next];
      if (with_item > capacity && taken > 0) break;
      if (with_item > turn_end && entry->next > begin) break;
      taken = with_item;
      ++entry->next;
    }
    if (entry->next == begin) break;  // The batch is full.

    if (!batch.empty() && batch.back().job == entry->job) {
      batch.back().end = entry->next;
    } else {
      batch.push_back({entry->job, begin, entry->next, now - entry->arrival});
    }

    if (entry->next == spec.costs.size()) {
      entry = entries_.erase(entry);
    } else if (std::next(entry) != entries_.end()) {
      entries_.splice(entries_.end(), entries_, entry++);
    }
  }
  cost_ -= taken;
  return batch;
}

void FairQueue::RemoveIf(absl::FunctionRef<bool(const Job&)> matches,
                         std::vector<std::shared_ptr<Job>>& removed) {
  std::erase_if(entries_, [&](const Entry& entry) {
    if (!matches(*entry.job)) return false;
    cost_ -= CostFrom(*entry.job, entry.next);
    removed.push_back(entry.job);
    return true;
  });
}

}  // namespace fk20
