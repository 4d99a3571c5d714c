#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/cord.h"

namespace fk20::cli {

// A proof or a commitment is false. A payload marks the error, so that no status code from a server
// or a proxy can be taken for it.
inline constexpr std::string_view kFalseClaimPayload = "fk20/false_claim";

inline absl::Status FalseClaim(std::string_view message) {
  absl::Status status = absl::AbortedError(message);
  status.SetPayload(kFalseClaimPayload, absl::Cord());
  return status;
}

inline bool IsFalseClaim(const absl::Status& status) {
  return status.GetPayload(kFalseClaimPayload).has_value();
}

}  // namespace fk20::cli
