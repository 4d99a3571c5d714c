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

// Takes apart an INVALID_ARGUMENT that names a blob: "blob 3: element 7 is not below the modulus".
std::optional<BlobError> ParseBlobError(const absl::Status& status);

// Makes `status` name blob `index`, in place of any blob that it names already.
absl::Status BlameBlob(size_t index, const absl::Status& status);

}  // namespace fk20::client
