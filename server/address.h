// A place to listen.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace fk20 {

struct Address {
  // Reads HOST:PORT, [IPV6]:PORT or unix:PATH.
  static absl::StatusOr<Address> Parse(std::string_view text);

  bool is_unix() const { return !path.empty(); }

  // Whether only this host can connect. No name but `localhost` is taken to be local.
  bool IsLocal() const;

  // Whether this is a Unix socket that some process listens on.
  bool IsLiveUnixSocket() const;

  // The form that Parse reads.
  std::string ToString() const;

  std::string host;   // With its brackets, if IPv6.
  uint16_t port = 0;  // 0 asks the system for a free one.
  std::string path;   // Of a Unix socket, which has neither host nor port.
};

}  // namespace fk20
