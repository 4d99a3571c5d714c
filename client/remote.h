// The client of an fk20d service.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/client.h"

namespace fk20::client {

inline constexpr std::string_view kMainnetSetupDigest =
    "bfe6bde32861347be66bd8af2f1be07c541971b46eb485cfa403eb1a2e846695";

// Certificates and the key are PEM text, not paths.
struct TlsOptions {
  std::string root_certificates;  // Empty means the system's.
  std::string certificate;        // With the key, for mutual TLS.
  std::string private_key;
  std::string server_name;  // The name on the server's certificate, if it is not the target's.
};

struct RemoteOptions {
  // "HOST:PORT", "unix:PATH", or several replicas: "dns:///NAME:PORT" for all the addresses of a
  // name, or "ipv4:10.0.0.1:50051,10.0.0.2:50051". Calls go round the healthy ones.
  std::string target = "127.0.0.1:50051";
  std::optional<TlsOptions> tls;  // Plaintext if unset.
  std::string token;              // A bearer token. Without TLS it travels in the clear.
  // Sent with every call, in hex: a server with another setup answers FAILED_PRECONDITION. Empty
  // accepts any setup.
  std::string setup_digest = std::string(kMainnetSetupDigest);
  // Tries in a row that bring nothing, from 1 to 5. The pauses between five add up to 0.4 s, which
  // is then how long a call takes to find that the service is down.
  int max_attempts = 5;
  // Watches each replica's health. Turn it off behind a proxy that forwards the watch, and so shows
  // one replica's health as that of all. The Traefik configuration in deploy/ does not forward it.
  bool watch_health = true;
};

// Returns at once: connections are made on first use, and made again when they break. Fails only
// for options that cannot be right.
//
// The client learns the server's limits and splits a call to fit them. Prove and Recover use the
// Stream RPC when the reply would pass 4 MiB, and if the stream breaks they resubmit only the blobs
// that it left unanswered.
absl::StatusOr<Client> Connect(const RemoteOptions& options);

}  // namespace fk20::client
