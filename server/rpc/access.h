#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "server/config.h"
#include "server/rpc/tls.h"
#include "server/rpc/tokens.h"

namespace fk20 {

// The certificates and the tokens. A slip in one of their files leaves the last good version in
// use.
struct Access {
  static absl::StatusOr<Access> Load(const Config& config);

  // Logs each change, and each new error.
  void Reload();

  std::unique_ptr<Certificates> certificates;  // Null for plaintext.
  std::unique_ptr<Tokens> tokens;              // Null if calls need none.
  // Why the latest files are not in use.
  absl::Status certificates_error, tokens_error;
};

}  // namespace fk20
