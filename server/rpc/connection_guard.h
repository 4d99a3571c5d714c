// Shares each TCP port's connections. gRPC would refuse whoever comes last, so it is allowed a few
// more than the limit, and this makes room again at the cost of whoever holds most.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"

namespace fk20 {

class ConnectionGuard {
 public:
  // Of the connections that have a call open, by peer. The others are their address's.
  using Callers = std::map<std::string, uint64_t>;

  static size_t WithReserve(size_t limit) { return limit + limit / 8; }

  void Watch(uint16_t port, size_t limit) { ports_.push_back({port, limit}); }

  // One thread may call it, as often as it likes.
  void Tick(absl::FunctionRef<Callers()> list_callers);

 private:
  struct Port {
    uint16_t number;
    size_t limit;
  };

  std::vector<Port> ports_;
  absl::Time next_count_ = absl::InfinitePast();
};

}  // namespace fk20
