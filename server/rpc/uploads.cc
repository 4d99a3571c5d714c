#include "server/rpc/uploads.h"

#include <arpa/inet.h>
#include <sys/socket.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace fk20 {
namespace {

// The kernel's tcp_info, as far as the field that the toolchain's older headers lack.
struct TcpInfo {
  uint64_t earlier_fields[16];
  uint64_t bytes_received;
};
constexpr int kTcpInfo = 11;

std::string PeerName(const sockaddr_in6& address) {
  char text[INET6_ADDRSTRLEN] = {};
  const uint16_t port = ntohs(address.sin6_port);  // IPv4's lies in the same place.
  if (address.sin6_family == AF_INET) {
    inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in&>(address).sin_addr, text, sizeof(text));
  } else if (IN6_IS_ADDR_V4MAPPED(&address.sin6_addr)) {
    inet_ntop(AF_INET, &address.sin6_addr.s6_addr[12], text, sizeof(text));
  } else {
    inet_ntop(AF_INET6, &address.sin6_addr, text, sizeof(text));
    return absl::StrCat("ipv6:%5B", text, "%5D:", port);
  }
  return absl::StrCat("ipv4:", text, ":", port);
}

}  // namespace

Uploads::Bytes Uploads::CountReceived() {
  Bytes received;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    int socket = -1;
    TcpInfo info{};
    sockaddr_in6 peer{};
    socklen_t info_size = sizeof(info), peer_size = sizeof(peer);
    if (absl::SimpleAtoi(entry.path().filename().native(), &socket) &&
        getsockopt(socket, IPPROTO_TCP, kTcpInfo, &info, &info_size) == 0 &&
        getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &peer_size) == 0) {
      received[PeerName(peer)] = info.bytes_received;
    }
  }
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
