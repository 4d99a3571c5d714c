#include "server/address.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace fk20 {
namespace {

bool ParseIpv6(std::string_view host, in6_addr& address) {
  return absl::ConsumePrefix(&host, "[") && absl::ConsumeSuffix(&host, "]") &&
         inet_pton(AF_INET6, std::string(host).c_str(), &address) == 1;
}

bool IsHost(std::string_view host) {
  constexpr std::string_view kNameCharacters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";
  in6_addr ipv6{};
  return ParseIpv6(host, ipv6) ||
         (!host.empty() && host.find_first_not_of(kNameCharacters) == std::string_view::npos);
}

}  // namespace

absl::StatusOr<Address> Address::Parse(std::string_view text) {
  if (std::string_view path = text; absl::ConsumePrefix(&path, "unix:")) {
    absl::ConsumePrefix(&path, "//");
    constexpr size_t kMaxPath = sizeof(sockaddr_un::sun_path) - 1;
    if (path.empty() || path.size() > kMaxPath) {
      return absl::InvalidArgumentError(
          absl::StrCat("a socket's path has 1 to ", kMaxPath, " bytes, not ", path.size()));
    }
    return Address{.path = std::string(path)};
  }
  const size_t colon = text.rfind(':');
  uint32_t port = 0;
  if (colon == std::string_view::npos || !IsHost(text.substr(0, colon)) ||
      !absl::SimpleAtoi(text.substr(colon + 1), &port) || port > UINT16_MAX) {
    return absl::InvalidArgumentError("expected HOST:PORT, [IPV6]:PORT or unix:PATH");
  }
  return Address{.host = std::string(text.substr(0, colon)), .port = static_cast<uint16_t>(port)};
}

bool Address::IsLocal() const {
  if (in_addr ipv4{}; inet_pton(AF_INET, host.c_str(), &ipv4) == 1) {
    return ntohl(ipv4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  if (in6_addr ipv6{}; ParseIpv6(host, ipv6)) return IN6_IS_ADDR_LOOPBACK(&ipv6);
  return is_unix() || host == "localhost";
}

bool Address::IsLiveUnixSocket() const {
  if (!is_unix()) return false;
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const bool live = connect(probe, reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0 ||
                    errno == EAGAIN;
  close(probe);
  return live;
}

std::string Address::ToString() const {
  return is_unix() ? absl::StrCat("unix:", path) : absl::StrCat(host, ":", port);
}

}  // namespace fk20
