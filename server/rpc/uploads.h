// gRPC hands over a request only when it is whole, and says nothing of one that is on its way. The
// kernel does count each connection's bytes, so what has not become a request is still being held.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "server/rpc/sockets.h"

namespace fk20 {

// Connections go by gRPC's name for their peer. Not thread-safe.
class Uploads {
 public:
  // A request has arrived whole, or has been given up.
  void Settle(const std::string& peer, size_t bytes);

  // Forgets the connections that are no longer among `sockets`.
  void Update(std::span<const Socket> sockets);

  // As of the last update. What a connection's calls could not be holding, it has thrown away.
  size_t Unsettled(const std::string& peer, size_t at_most);

 private:
  struct Connection {
    uint64_t received = 0, settled = 0;
  };
  std::map<std::string, Connection> connections_;
};

}  // namespace fk20
