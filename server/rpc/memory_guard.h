// Keeps the process within Limits::MemoryBound. The budget bounds the requests that have been
// accepted. This bounds those that are still arriving, by ending calls of whoever is sending most.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "absl/time/time.h"
#include "server/limits.h"
#include "server/rpc/caller.h"
#include "server/rpc/connection.h"

namespace fk20 {

size_t ResidentBytes();

// One thread may use it.
class MemoryGuard {
 public:
  struct OpenCall {
    const Caller* caller;
    Connection* connection;
    absl::Time start;
    bool receiving;
    size_t waiting_bytes;  // Of a request that has arrived, and that the budget has not taken.
  };

  // `engine_bytes` is the host memory that engines have reserved and may not have touched yet.
  MemoryGuard(const Limits& limits, size_t engine_bytes,
              std::function<size_t()> resident_bytes = ResidentBytes);

  // What may be read between two of its looks. A byte may cost more than a byte of memory.
  static size_t Allowance(const Limits& limits);

  // Call these two for each look. Measure takes no call's lock, and says
  // whether it is worth listing the calls. ChooseVictims returns places in `calls`.
  bool Measure();
  std::vector<size_t> ChooseVictims(std::span<const OpenCall> calls, size_t budgeted_bytes);

 private:
  size_t Growth() const;
  std::vector<size_t> Estimate(std::span<const OpenCall> calls) const;

  const Limits limits_;
  const std::function<size_t()> resident_bytes_;
  const size_t resting_bytes_;
  absl::Time next_chore_ = absl::InfinitePast();
  size_t unexplained_bytes_ = 0;  // Past all that the counts should have allowed.
};

}  // namespace fk20
