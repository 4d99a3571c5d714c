// Shares a port's connections. gRPC would refuse whoever comes last, so it is allowed a few more
// than the limit, and this makes room again at the cost of whoever holds most.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"

namespace fk20 {

class ConnectionGuard {
 public:
  // Of the connections that have a call open, by peer. The others are their address's.
  using Callers = std::map<std::string, uint64_t>;

  explicit ConnectionGuard(size_t limit) : limit_(limit) {}

  size_t limit_with_reserve() const { return limit_ + limit_ / 8; }

  // One thread may call it, as often as it likes.
  void Tick(uint16_t port, absl::FunctionRef<Callers()> list_callers);

 private:
  const size_t limit_;
  absl::Time next_count_ = absl::InfinitePast();
};

}  // namespace fk20
