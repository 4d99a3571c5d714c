// gRPC shows calls, and never connections. The kernel shows those.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fk20 {

struct Socket {
  int descriptor;
  std::string peer;  // As gRPC names it.
  uint16_t local_port;
  uint64_t bytes_received;
  uint32_t silent_ms;  // Since the last of them.
};

// A peer's name without its port.
std::string HostOf(const std::string& peer);

// The TCP connections of this process.
std::vector<Socket> ListSockets();

// Its owner sees the peer hang up. Nothing happens if it has closed since it was listed.
void Disconnect(const Socket& socket);

}  // namespace fk20
