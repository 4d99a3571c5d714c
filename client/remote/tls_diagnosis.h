// gRPC reports a handshake that can never succeed as UNAVAILABLE, like a server that is down.
#pragma once

#include <optional>

#include "absl/status/status.h"
#include "client/remote.h"
#include "client/remote/channel.h"

namespace fk20::client {

// With PEM that it cannot use, gRPC would let every call wait out its deadline.
absl::Status CheckTlsOptions(const TlsOptions& tls);

// If TLS is why a call failed, an error that names the cause: UNAUTHENTICATED for a certificate,
// and FAILED_PRECONDITION if only one end speaks TLS. It may try one more handshake, which carries
// no token.
std::optional<absl::Status> DiagnoseTls(const absl::Status& failure, const RemoteOptions& options,
                                        const Limit& limit);

}  // namespace fk20::client
