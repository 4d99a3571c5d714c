#include "proto/error_detail.h"

#include "absl/strings/str_cat.h"
#include "fk20/v1/kzg_service.pb.h"
#include "grpc_standard/status.pb.h"

namespace fk20 {
namespace {

constexpr std::string_view kTypeUrl = "type.googleapis.com/fk20.v1.BadBlob";

}  // namespace

absl::Status WithBadBlob(absl::Status status, const BadBlob& blob) {
  v1::BadBlob message;
  message.set_index(blob.index);
  message.set_cause(blob.cause);
  status.SetPayload(kTypeUrl, message.SerializeAsCord());
  return status;
}

std::optional<BadBlob> BadBlobOf(const absl::Status& status) {
  const std::optional<absl::Cord> payload = status.GetPayload(kTypeUrl);
  v1::BadBlob message;
  if (!payload || !message.ParseFromString(*payload)) return std::nullopt;
  return BadBlob{message.index(), message.cause()};
}

absl::Status BadBlobError(absl::StatusCode code, const BadBlob& blob) {
  return WithBadBlob({code, absl::StrCat("blob ", blob.index, ": ", blob.cause)}, blob);
}

std::string ToErrorDetails(const absl::Status& status) {
  const std::optional<absl::Cord> payload = status.GetPayload(kTypeUrl);
  if (!payload) return "";
  rpc::Status envelope;
  envelope.set_code(status.raw_code());
  envelope.set_message(status.message());
  rpc::Any& detail = *envelope.add_details();
  detail.set_type_url(kTypeUrl);
  detail.set_value(std::string(*payload));
  return envelope.SerializeAsString();
}

absl::Status WithErrorDetails(absl::Status status, std::string_view details) {
  rpc::Status envelope;
  if (details.empty() || !envelope.ParseFromString(details)) return status;
  for (const rpc::Any& detail : envelope.details()) {
    if (detail.type_url() == kTypeUrl) status.SetPayload(kTypeUrl, absl::Cord(detail.value()));
  }
  return status;
}

}  // namespace fk20
