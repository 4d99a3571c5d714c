#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "server/scheduler/job.h"
#include "server/scheduler/shares.h"

namespace fk20 {

// The waiting jobs of one priority. The caller that has been served least goes next. Its
// connections take turns, and so do a connection's jobs. A turn is at most a quarter of a batch: so
// small jobs are served whole and in order, and a large one holds up nobody. Not thread-safe.
class FairQueue {
 public:
  bool empty() const { return accounts_.empty(); }

  // Of all the waiting items.
  size_t cost() const { return costs_.total(); }
  Usage UsageOf(Sender sender) const { return costs_.UsageOf(sender); }

  // The key of the next batch. The queue must not be empty.
  BatchKey next_key() const;

  void Push(std::shared_ptr<Job> job, absl::Time now);

  // Takes items of next_key() that cost at most `capacity` together, or one that alone costs more.
  Batch Pop(size_t capacity, absl::Time now);

  // Counts `cost` as served to a caller, if it has work waiting.
  void Charge(Sender sender, size_t cost);

  // Drops the waiting items of the jobs that match, and appends those jobs to `removed`.
  void RemoveIf(absl::FunctionRef<bool(const Job&)> matches,
                std::vector<std::shared_ptr<Job>>& removed);

 private:
  // No list is empty, and each is in the order of its members' turns.
  struct Entry {
    std::shared_ptr<Job> job;
    absl::Time arrival;
    size_t next = 0;  // The first item that still waits.
  };
  struct Line {
    uint64_t connection;
    std::list<Entry> entries;
  };
  struct Account {
    uint64_t caller;
    size_t served;
    std::list<Line> lines;
  };
  struct Turn {
    std::list<Account>::iterator account;
    std::list<Line>::iterator line;
    std::list<Entry>::iterator entry;
  };

  std::optional<Turn> NextTurn(BatchKey key);
  void EndTurn(const Turn& turn, size_t cost);
  void PutInOrder(std::list<Account>::iterator account);

  std::list<Account> accounts_;
  Holdings costs_;
};

}  // namespace fk20
