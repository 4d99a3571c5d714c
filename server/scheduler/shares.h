// How callers share something that is limited: the queue, the memory, the calls in flight.
//
// Anyone may take what is left of the limit, so a lone caller can use it all. Beyond the limit lies
// a reserve of a quarter as much, where a caller may hold no more than it leaves for others. So a
// modest caller finds room, whatever another does. Half of the reserve works the same way among the
// connections of one caller, since several programs may share an address.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>

#include "server/scheduler/job.h"

namespace fk20 {

// Of what is held, how much is a sender's.
struct Usage {
  size_t total = 0, by_caller = 0, by_connection = 0;

  Usage& operator+=(const Usage& other);

  // Whether the reserve has room for `amount` more. Higher priorities reach further into it.
  bool FitsReserve(size_t amount, Priority priority, size_t limit) const;
};

// Not thread-safe.
class Holdings {
 public:
  void Add(Sender sender, size_t amount);
  void Remove(Sender sender, size_t amount);

  size_t total() const { return total_; }
  Usage UsageOf(Sender sender) const;

 private:
  size_t total_ = 0;
  std::unordered_map<uint64_t, size_t> by_caller_, by_connection_;  // None is zero.
};

}  // namespace fk20
