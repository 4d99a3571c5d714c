#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "server/scheduler/job.h"

namespace fk20 {

// The waiting jobs of one priority. They take turns, and a turn is at most a quarter of a batch: so
// small jobs are served whole and in order, and a large one holds up nobody. Not thread-safe.
class FairQueue {
 public:
  bool empty() const { return entries_.empty(); }

  // Of all the waiting items.
  size_t cost() const { return cost_; }

  // The key of the next batch. The queue must not be empty.
  BatchKey next_key() const { return entries_.front().job->spec().key; }

  void Push(std::shared_ptr<Job> job, absl::Time now);

  // Takes items of next_key() that cost at most `capacity` together, or one that alone costs more.
  Batch Pop(size_t capacity, absl::Time now);

  // Drops the waiting items of the jobs that match, and appends those jobs to `removed`.
  void RemoveIf(absl::FunctionRef<bool(const Job&)> matches,
                std::vector<std::shared_ptr<Job>>& removed);

 private:
  struct Entry {
    std::shared_ptr<Job> job;
    absl::Time arrival;
    size_t next = 0;  // The first item that still waits.
  };

  std::list<Entry> entries_;  // In the order of their turns.
  size_t cost_ = 0;
};

}  // namespace fk20
