#include "server/rpc/uploads.h"

#include <algorithm>

#include "server/rpc/sockets.h"

namespace fk20 {

Uploads::Bytes Uploads::CountReceived() {
  Bytes received;
  for (const Socket& socket : ListSockets()) received[socket.peer] = socket.bytes_received;
  return received;
}

void Uploads::Settle(const std::string& peer, size_t bytes) {
  // With more than enough for headers, frames and TLS records, or those would add up.
  connections_[peer].settled += bytes + bytes / 128 + 1024;
}

void Uploads::Update(const Bytes& received) {
  std::erase_if(connections_, [&](const auto& known) { return !received.contains(known.first); });
  for (const auto& [peer, bytes] : received) {
    Connection& connection = connections_[peer];
    if (bytes < connection.received) connection.settled = 0;  // A new one has the port.
    connection = {bytes, std::min(connection.settled, bytes)};
  }
}

size_t Uploads::Unsettled(const std::string& peer, size_t at_most) {
  Connection& connection = connections_[peer];
  const size_t bytes =
      std::min(connection.received - std::min(connection.settled, connection.received), at_most);
  connection.settled = std::max(connection.settled, connection.received - bytes);
  return bytes;
}

}  // namespace fk20
