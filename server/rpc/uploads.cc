#include "server/rpc/uploads.h"

#include <algorithm>
#include <utility>

namespace fk20 {

void Uploads::Settle(const std::string& peer, size_t bytes) {
  // With more than enough for headers, frames and TLS records, or those would add up.
  connections_[peer].settled += bytes + bytes / 128 + 1024;
}

void Uploads::Update(std::span<const Socket> sockets) {
  std::map<std::string, Connection> open;
  for (const Socket& socket : sockets) {
    Connection known = connections_[socket.peer];
    if (socket.bytes_received < known.received) known = {};  // A new one has the port.
    open[socket.peer] = {socket.bytes_received, std::min(known.settled, socket.bytes_received)};
  }
  connections_ = std::move(open);
}

size_t Uploads::Unsettled(const std::string& peer, size_t at_most) {
  Connection& connection = connections_[peer];
  const size_t bytes =
      std::min(connection.received - std::min(connection.settled, connection.received), at_most);
  connection.settled = std::max(connection.settled, connection.received - bytes);
  return bytes;
}

}  // namespace fk20
