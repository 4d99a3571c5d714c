// Any bytes as blobs, and back. Element 0 of each blob is a header, and each other element is a
// zero byte and 31 bytes of the payload. docs/cli.md specifies the format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "kernels/spec.h"

namespace fk20::formats {

inline constexpr size_t kPayloadBytesPerBlob = (kElementsPerBlob - 1) * (kBytesPerElement - 1);

class PayloadEncoder {
 public:
  // The next blob. `piece` has kPayloadBytesPerBlob bytes, or at most that many if it is the last.
  std::string Encode(std::string_view piece, bool last);

  uint32_t blobs() const { return blobs_; }

 private:
  uint32_t blobs_ = 0;
  std::string checksum_;  // The previous blob's.
};

// Accepts exactly what the encoder writes, in its order.
class PayloadDecoder {
 public:
  // The piece of the payload in the next blob, which has kBytesPerBlob bytes.
  absl::StatusOr<std::string> Decode(std::string_view blob);

  // An error unless the last blob has come.
  absl::Status Finish() const;

 private:
  PayloadEncoder encoder_;
  bool finished_ = false;
};

}  // namespace fk20::formats
