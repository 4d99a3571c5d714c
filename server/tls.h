#pragma once

#include "absl/status/status.h"
#include "server/config.h"

namespace fk20 {

// Checks that the files can be read and that the key is the certificate's. gRPC would start
// regardless, and then fail every handshake.
absl::Status CheckTlsFiles(const TlsFiles& files);

}  // namespace fk20
