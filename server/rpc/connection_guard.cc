#include "server/rpc/connection_guard.h"

#include <algorithm>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/rpc/sockets.h"
#include "server/scheduler/scheduler.h"
#include "server/telemetry/log.h"

namespace fk20 {
namespace {

constexpr absl::Duration kCalmPeriod = absl::Milliseconds(250);

void Trim(std::vector<Socket> sockets, size_t limit, const ConnectionGuard::Callers& callers) {
  // Each holder's connections, with the one that has been silent for longest at the end.
  std::ranges::sort(sockets, {}, &Socket::silent_ms);
  using Holder = std::variant<uint64_t, std::string>;
  std::map<Holder, std::vector<const Socket*>> held;
  for (const Socket& socket : sockets) {
    const auto caller = callers.find(socket.peer);
    held[caller == callers.end() ? Holder(HostOf(socket.peer)) : caller->second].push_back(&socket);
  }
  const auto count = [](const auto& holding) { return holding.second.size(); };
  for (size_t open = sockets.size(); open > limit; --open) {
    std::vector<const Socket*>& most = std::ranges::max_element(held, {}, count)->second;
    Log(LogLevel::kWarning,
        absl::StrCat("more than ", limit, " connections are open, so one is closed: it is from ",
                     HostOf(most.back()->peer)));
    Disconnect(*most.back());
    most.pop_back();
  }
}

}  // namespace

void ConnectionGuard::Tick(absl::FunctionRef<Callers()> list_callers) {
  if (ports_.empty() || SteadyNow() < next_count_) return;
  std::map<uint16_t, std::vector<Socket>> by_port;
  for (Socket& socket : ListSockets()) by_port[socket.local_port].push_back(std::move(socket));
  next_count_ = SteadyNow() + kCalmPeriod;
  for (const auto& [port, limit] : ports_) {
    const std::vector<Socket>& sockets = by_port[port];
    if (sockets.size() >= limit) next_count_ = absl::InfinitePast();
    if (sockets.size() > limit) Trim(sockets, limit, list_callers());
  }
}

}  // namespace fk20
