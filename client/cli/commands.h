// The commands of fk20. Each returns the error that ends it, and main turns that into an exit code.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "client/cli/settings.h"

namespace fk20::cli {

absl::Status Prove(const Settings& settings);
absl::Status Recover(const Settings& settings);
absl::Status Verify(const Settings& settings);
absl::Status Upgrade(const Settings& settings);
absl::Status Encode(const Settings& settings);
absl::Status Decode(const Settings& settings);
absl::Status Info(const Settings& settings);
absl::Status Health(const Settings& settings);
absl::Status Bench(const Settings& settings);

// A proof or a commitment is false. A payload marks the error, so that no status code from a server
// or a proxy can be taken for it.
inline constexpr std::string_view kFalseClaimPayload = "fk20/false_claim";

inline absl::Status FalseClaim(std::string_view message) {
  absl::Status status = absl::AbortedError(message);
  status.SetPayload(kFalseClaimPayload, absl::Cord());
  return status;
}

}  // namespace fk20::cli
