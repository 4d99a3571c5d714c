#include "client/errors.h"

#include <charconv>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "proto/error_detail.h"

namespace fk20::client {

bool IsOutage(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kUnavailable:
    case absl::StatusCode::kDeadlineExceeded:
    case absl::StatusCode::kResourceExhausted:
    case absl::StatusCode::kDataLoss:
    // What a caller sees when a proxy loses its backend, or a server stops, in the middle of a
    // call.
    case absl::StatusCode::kCancelled:
    case absl::StatusCode::kInternal:
    case absl::StatusCode::kUnknown:
      return true;
    default:
      return false;
  }
}

std::optional<BlobError> ParseBlobError(const absl::Status& status) {
  if (!absl::IsInvalidArgument(status)) return std::nullopt;
  if (std::optional<BadBlob> blob = BadBlobOf(status)) {
    return BlobError{blob->index, std::move(blob->cause)};
  }
  std::string_view text = status.message();
  if (!absl::ConsumePrefix(&text, "blob ")) return std::nullopt;
  size_t index = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return BlobError{index, std::string(absl::StripAsciiWhitespace(absl::StripPrefix(text, ":")))};
}

absl::Status BlameBlob(size_t index, const absl::Status& status) {
  const std::optional<BlobError> named = ParseBlobError(status);
  return BadBlobError(status.code(), {index, named ? named->cause : std::string(status.message())});
}

absl::Status ShiftBlame(size_t offset, const absl::Status& status) {
  const std::optional<BlobError> named = ParseBlobError(status);
  return named ? BlameBlob(offset + named->index, status) : status;
}

}  // namespace fk20::client
