#include "server/rpc/memory_guard.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <numeric>
#include <tuple>

#include "server/scheduler/scheduler.h"

namespace fk20 {
namespace {

constexpr absl::Duration kChorePeriod = absl::Seconds(5);

// Past this growth the heap is trimmed, and the counts are no longer believed.
size_t Ceiling(const Limits& limits) {
  return std::midpoint(limits.MostHeldBytes(), limits.MemoryBound());
}

}  // namespace

size_t ResidentBytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

MemoryGuard::MemoryGuard(const Limits& limits, size_t engine_bytes,
                         std::function<size_t()> resident_bytes)
    : limits_(limits),
      resident_bytes_(std::move(resident_bytes)),
      resting_bytes_(resident_bytes_() + engine_bytes) {}

size_t MemoryGuard::Allowance(const Limits& limits) {
  return (limits.MemoryBound() - Ceiling(limits)) / 2;
}

size_t MemoryGuard::Growth() const {
  return std::max(resident_bytes_(), resting_bytes_) - resting_bytes_;
}

bool MemoryGuard::Measure() {
  const size_t ceiling = Ceiling(limits_);
  const bool chores = SteadyNow() >= next_chore_;
  if (chores) next_chore_ = SteadyNow() + kChorePeriod;
  // Each arena would otherwise keep the pages of its own worst moment, and their sum would creep
  // up.
  if (chores || Growth() > ceiling) malloc_trim(0);
  const size_t growth = Growth();
  unexplained_bytes_ = std::max(growth, ceiling) - ceiling;
  return growth > limits_.MostHeldBytes();
}

// The calls that are receiving share their connection's unsettled bytes. A caller can send more on
// the others too, so they share them if none is.
std::vector<size_t> MemoryGuard::Estimate(std::span<const OpenCall> calls) const {
  struct Count {
    size_t all = 0, receiving = 0;
  };
  std::map<const Connection*, Count> counts;
  for (const OpenCall& call : calls) {
    ++counts[call.connection].all;
    counts[call.connection].receiving += call.receiving;
  }
  std::vector<size_t> bytes;
  for (const OpenCall& call : calls) {
    const Count count = counts[call.connection];
    const size_t unsettled = call.connection->Unsettled(count.all * limits_.MaxRequestBytes());
    const size_t share =
        count.receiving == 0 ? unsettled / count.all : call.receiving * unsettled / count.receiving;
    bytes.push_back(call.waiting_bytes + share);
  }
  return bytes;
}

std::vector<size_t> MemoryGuard::ChooseVictims(std::span<const OpenCall> calls,
                                               size_t budgeted_bytes) {
  std::vector<size_t> bytes = Estimate(calls);
  const size_t held = std::reduce(bytes.begin(), bytes.end(), budgeted_bytes);
  size_t excess = std::max(held, limits_.MostHeldBytes()) - limits_.MostHeldBytes();
  if (excess == 0 && unexplained_bytes_ > 0) {
    // The counts have missed something, so assume the worst of each.
    excess = unexplained_bytes_;
    for (size_t i = 0; i < calls.size(); ++i)
      bytes[i] += calls[i].receiving * limits_.MaxRequestBytes();
  }

  std::map<uint64_t, size_t> by_caller, by_connection;
  std::vector<size_t> candidates, victims;
  for (size_t i = 0; i < calls.size(); ++i) {
    by_caller[calls[i].caller->sender.caller] += bytes[i];
    by_connection[calls[i].caller->sender.connection] += bytes[i];
    if (bytes[i] > 0) candidates.push_back(i);
  }
  const auto blame = [&](size_t i) {
    const Sender sender = calls[i].caller->sender;
    return std::tuple(by_caller[sender.caller], by_connection[sender.connection], calls[i].start);
  };
  while (excess > 0 && !candidates.empty()) {
    const size_t victim = victims.emplace_back(std::ranges::max(candidates, {}, blame));
    std::erase(candidates, victim);
    by_caller[calls[victim].caller->sender.caller] -= bytes[victim];
    by_connection[calls[victim].caller->sender.connection] -= bytes[victim];
    excess -= std::min(excess, bytes[victim]);
    calls[victim].connection->Settle(bytes[victim] - calls[victim].waiting_bytes);
  }
  return victims;
}

}  // namespace fk20
