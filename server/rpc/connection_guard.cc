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

std::string HostOf(const Socket& socket) { return socket.peer.substr(0, socket.peer.rfind(':')); }

}  // namespace

void ConnectionGuard::Tick(uint16_t port, absl::FunctionRef<Callers()> list_callers) {
  if (SteadyNow() < next_count_) return;
  std::vector<Socket> sockets = ListSockets();
  std::erase_if(sockets, [&](const Socket& socket) { return socket.local_port != port; });
  if (sockets.size() < limit_) next_count_ = SteadyNow() + kCalmPeriod;
  if (sockets.size() <= limit_) return;

  // Each holder's connections, with the one that has been silent for longest at the end.
  std::ranges::sort(sockets, {}, &Socket::silent_ms);
  const Callers callers = list_callers();
  using Holder = std::variant<uint64_t, std::string>;
  std::map<Holder, std::vector<const Socket*>> held;
  for (const Socket& socket : sockets) {
    const auto caller = callers.find(socket.peer);
    held[caller == callers.end() ? Holder(HostOf(socket)) : caller->second].push_back(&socket);
  }
  const auto count = [](const auto& holding) { return holding.second.size(); };
  for (size_t open = sockets.size(); open > limit_; --open) {
    std::vector<const Socket*>& most = std::ranges::max_element(held, {}, count)->second;
    Log(LogLevel::kWarning,
        absl::StrCat("more than ", limit_, " connections are open, so one is closed: it is from ",
                     HostOf(*most.back())));
    Disconnect(*most.back());
    most.pop_back();
  }
}

}  // namespace fk20
