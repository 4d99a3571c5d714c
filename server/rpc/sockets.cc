#include "server/rpc/sockets.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace fk20 {
namespace {

// The kernel's tcp_info, as far as the field that the toolchain's older headers lack.
union TcpInfo {
  struct {
    uint64_t earlier_fields[16];
    uint64_t bytes_received;
  } recent;
  tcp_info known;
};

// IPv4's port lies in the same place.
uint16_t Port(const sockaddr_in6& address) { return ntohs(address.sin6_port); }

std::string PeerName(const sockaddr_in6& address) {
  char text[INET6_ADDRSTRLEN] = {};
  if (address.sin6_family == AF_INET) {
    inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in&>(address).sin_addr, text, sizeof(text));
  } else if (IN6_IS_ADDR_V4MAPPED(&address.sin6_addr)) {
    inet_ntop(AF_INET, &address.sin6_addr.s6_addr[12], text, sizeof(text));
  } else {
    inet_ntop(AF_INET6, &address.sin6_addr, text, sizeof(text));
    return absl::StrCat("ipv6:%5B", text, "%5D:", Port(address));
  }
  return absl::StrCat("ipv4:", text, ":", Port(address));
}

std::optional<Socket> Inspect(int descriptor) {
  TcpInfo info{};
  sockaddr_in6 local{}, peer{};
  socklen_t info_size = sizeof(info), local_size = sizeof(local), peer_size = sizeof(peer);
  if (getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &info_size) != 0 ||
      getsockname(descriptor, reinterpret_cast<sockaddr*>(&local), &local_size) != 0 ||
      getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer), &peer_size) != 0) {
    return std::nullopt;
  }
  return Socket{descriptor, PeerName(peer), Port(local), info.recent.bytes_received,
                info.known.tcpi_last_data_recv};
}

}  // namespace

std::string HostOf(const std::string& peer) { return peer.substr(0, peer.rfind(':')); }

std::vector<Socket> ListSockets() {
  std::vector<Socket> sockets;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    int descriptor = -1;
    if (!absl::SimpleAtoi(entry.path().filename().native(), &descriptor)) continue;
    if (std::optional<Socket> socket = Inspect(descriptor)) sockets.push_back(*std::move(socket));
  }
  return sockets;
}

void Disconnect(const Socket& socket) {
  // The descriptor may be another connection's at any moment. A copy of it cannot change.
  const int copy = fcntl(socket.descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return;
  const std::optional<Socket> now = Inspect(copy);
  if (now && now->peer == socket.peer) shutdown(copy, SHUT_RDWR);
  close(copy);
}

}  // namespace fk20
