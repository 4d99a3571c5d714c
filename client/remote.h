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
  // The most tries in a row that bring nothing. With 0 they go on until the call's timeout, but
  // only once the service has answered this client: a wrong address fails after five, in 0.4 s.
  int max_attempts = 0;
  // Watches each replica's health. Turn it off behind a proxy that forwards the watch, and so shows
  // one replica's health as that of all. The Traefik configuration in deploy/ does not forward it.
  bool watch_health = true;
  // To each replica. More than one are opened only for calls that overlap, or that are large.
  int max_connections = 8;
};

// Returns at once: connections are made on first use, and made again when they break. Fails only
// for options that cannot be right.
//
// The client learns the server's limits and splits a call to fit them. Prove and Recover use the
// Stream RPC when the reply would pass 4 MiB, and if the stream breaks they resubmit only the blobs
// that it left unanswered. A replica that stops answering pings is dropped within 2 s, and its
// calls go to the others.
absl::StatusOr<Client> Connect(const RemoteOptions& options);

}  // namespace fk20::client
