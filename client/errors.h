// What a Client's errors mean.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "absl/status/status.h"

namespace fk20::client {

// True if the service is down, slow, full or wrong, so that the same call may succeed elsewhere.
// False for mistakes of the caller: bad input, bad credentials, another setup.
bool IsOutage(const absl::Status& status);

struct BlobError {
  size_t index = 0;
  std::string cause;
};

// The blob that an INVALID_ARGUMENT is about. It comes from the status's details, or, as release
// 0.1.0 sends none, from its text: "blob 3: element 7 is not below the modulus".
std::optional<BlobError> ParseBlobError(const absl::Status& status);

// Makes `status` name blob `index`, in place of any blob that it names already.
absl::Status BlameBlob(size_t index, const absl::Status& status);

// Adds `offset` to the index of the blob that `status` names, if it names one.
absl::Status ShiftBlame(size_t offset, const absl::Status& status);

}  // namespace fk20::client
