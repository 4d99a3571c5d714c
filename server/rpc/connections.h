// Shares a port's connections. Any thread may use it.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "server/rpc/budget.h"
#include "server/rpc/connection.h"

namespace fk20 {

// Room is made at the cost of whoever holds most, who loses the quietest of theirs. Strangers go by
// their address, and never cost a caller a connection.
class Connections {
 public:
  // Calls without a token, beside each connection's own.
  static constexpr size_t kSharedPublicCalls = 1024;
  static constexpr size_t kMostRefusedCalls = 4096;

  // Callers may hold `limit`. Strangers get what is left of that, and always `reserve`, since every
  // caller begins as one. `allowance` is that of their Intake.
  Connections(size_t limit, size_t reserve, size_t allowance = SIZE_MAX);

  // With no room to be made, the new one is closed when it is returned.
  std::shared_ptr<Connection> Add(std::string peer, std::function<void()> hang_up);

  // Null if it has closed.
  std::shared_ptr<Connection> Find(uint64_t id);

  void Identify(Connection& connection, uint64_t caller);

  // One thread may call it, many times a second.
  void Tick();

  // Calls `look` whenever their Intake asks for that, and at least once a `period`, until `stop`.
  void Watch(const std::stop_token& stop, std::chrono::milliseconds period,
             const std::function<void()>& look);

  Budget public_calls;

 private:
  using List = std::vector<std::shared_ptr<Connection>>;

  List Open();
  void MakeRoom();

  const size_t limit_, reserve_;
  const std::shared_ptr<Intake> intake_;
  std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<Connection>> by_id_;  // Guarded by mutex_.
  uint64_t last_id_ = 0;                                   // Guarded by mutex_.
};

}  // namespace fk20
