// Which blob an error is about: in an absl::Status at both ends, and on the wire between them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace fk20 {

struct BadBlob {
  size_t index = 0;
  std::string cause;
};

// `status`, marked as being about that blob.
absl::Status WithBadBlob(absl::Status status, const BadBlob& blob);
std::optional<BadBlob> BadBlobOf(const absl::Status& status);

// An error with the message "blob N: cause", marked likewise.
absl::Status BadBlobError(absl::StatusCode code, const BadBlob& blob);

// The mark as gRPC's error details, which are a google.rpc.Status; empty if there is no mark.
std::string ToErrorDetails(const absl::Status& status);
absl::Status WithErrorDetails(absl::Status status, std::string_view details);

}  // namespace fk20
