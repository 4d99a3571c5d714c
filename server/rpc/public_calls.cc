#include "server/rpc/public_calls.h"

#include <algorithm>
#include <mutex>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "kernels/status_macros.h"
#include "proto/field_writer.h"
#include "server/rpc/reflection.h"
#include "server/wire/reader.h"

namespace fk20 {
namespace {

// It reads a request only when it has no response to write, and so holds one of each at most.
class PublicCall : public Call {
 public:
  explicit PublicCall(Transport& transport) : transport_(transport) {}

  void Start() final { transport_.Read(); }

  void OnRead(std::optional<absl::Cord> message) final {
    const std::lock_guard lock(mutex_);
    if (ending_) return;
    is_reading_ = false;
    is_sealed_ = !message;
    const absl::Status status = message && message->size() > kMaxPublicRequestBytes
                                    ? PublicRequestTooLarge()
                                    : Take(message);
    if (!status.ok()) ending_ = status;
    Advance();
  }

  void OnWritten() final {
    const std::lock_guard lock(mutex_);
    is_writing_ = false;
    Advance();
  }

  void Drain() final {
    const std::lock_guard lock(mutex_);
    OnDrain();
    Advance();
  }

  void Abort(const absl::Status& reason) final {
    const std::lock_guard lock(mutex_);
    if (!ending_) ending_ = reason;
    response_.reset();
    Advance();
  }

 protected:
  // These two run under the mutex, and may set the two members after them.
  virtual absl::Status Take(const std::optional<absl::Cord>& request) = 0;
  virtual void OnDrain() {}

  std::optional<absl::Cord> response_;
  std::optional<absl::Status> ending_;

 private:
  void Advance() {
    if (is_finished_ || is_writing_) return;
    is_finished_ = ending_.has_value();
    if (response_ && is_finished_) {
      transport_.WriteAndFinish(*std::exchange(response_, std::nullopt));
    } else if (is_finished_) {
      transport_.Finish(*ending_);
    } else if (response_) {
      is_writing_ = true;
      transport_.Write(*std::exchange(response_, std::nullopt), SteadyNow());
    } else if (!is_sealed_ && !std::exchange(is_reading_, true)) {
      transport_.Read();
    }
  }

  Transport& transport_;
  std::mutex mutex_;  // Guards all else.
  bool is_reading_ = true, is_writing_ = false, is_sealed_ = false, is_finished_ = false;
};

class HealthCall final : public PublicCall {
 public:
  HealthCall(Transport& transport, bool watches, bool serving)
      : PublicCall(transport), watches_(watches), serving_(serving) {}

 private:
  enum Status : uint8_t { kServing = 1, kNotServing, kServiceUnknown };

  absl::Status Take(const std::optional<absl::Cord>& request) override {
    if (request.has_value() == is_known_.has_value()) {
      return absl::InvalidArgumentError("the call takes just one request");
    }
    if (!request) return absl::OkStatus();
    absl::Cord service;
    FieldReader reader(*request, "HealthCheckRequest");
    while (reader.Next()) reader.field() == 1 ? void(service = reader.Bytes()) : reader.Skip();
    FK20_RETURN_IF_ERROR(reader.status());
    is_known_ = service.empty() || service == kServiceName;
    if (!watches_ && !*is_known_) return absl::NotFoundError("there is no such service");
    if (!watches_) ending_ = absl::OkStatus();
    Respond();
    return absl::OkStatus();
  }

  void OnDrain() override {
    if (std::exchange(serving_, false) && is_known_.value_or(false) && !ending_) Respond();
  }

  void Respond() {
    const Status status = !is_known_.value_or(false) ? kServiceUnknown
                          : serving_                 ? kServing
                                                     : kNotServing;
    response_ = FieldWriter().Number(1, status).Finish();
  }

  const bool watches_;
  bool serving_;
  std::optional<bool> is_known_;  // The service, once the request has named one.
};

class ReflectionCall final : public PublicCall {
 public:
  using PublicCall::PublicCall;

 private:
  absl::Status Take(const std::optional<absl::Cord>& request) override {
    if (request) {
      FK20_ASSIGN_OR_RETURN(response_, Reflect(*request));
    } else {
      ending_ = absl::OkStatus();
    }
    return absl::OkStatus();
  }
};

}  // namespace

absl::Status PublicRequestTooLarge() {
  return absl::ResourceExhaustedError(absl::StrCat(
      "a request for health or reflection may have at most ", kMaxPublicRequestBytes, " bytes"));
}

std::shared_ptr<Call> NewHealthCall(std::string_view path, bool serving, Transport& transport) {
  const bool watches = path == "/grpc.health.v1.Health/Watch";
  if (!watches && path != "/grpc.health.v1.Health/Check") return nullptr;
  return std::make_shared<HealthCall>(transport, watches, serving);
}

std::shared_ptr<Call> NewReflectionCall(std::string_view path, Transport& transport) {
  const auto is_meant = [&](std::string_view service) {
    return path == absl::StrCat("/", service, "/ServerReflectionInfo");
  };
  if (std::ranges::none_of(kReflectionServices, is_meant)) return nullptr;
  return std::make_shared<ReflectionCall>(transport);
}

}  // namespace fk20
