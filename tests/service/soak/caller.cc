#include "tests/service/soak/caller.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub_callback.h>
#include <grpcpp/security/credentials.h>

#include <chrono>
#include <iostream>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "fk20/v1/kzg_service.pb.h"
#include "proto/byte_buffer.h"

namespace fk20::soak {
namespace {

constexpr std::chrono::seconds kDeadline(20);

// The wording of a verdict's reason is not part of the answer.
std::string WithoutReasons(const std::string& bytes) {
  v1::VerifyCellsResponse response;
  if (!response.ParseFromString(bytes)) return bytes;
  for (v1::Verdict& verdict : *response.mutable_verdicts()) verdict.clear_reason();
  return response.SerializeAsString();
}

bool IsShedJob(const std::string& bytes) {
  v1::StreamResponse response;
  return response.ParseFromString(bytes) &&
         response.job_error().code() == grpc::StatusCode::RESOURCE_EXHAUSTED;
}

// Makes one call of any method, and deletes itself.
class Reactor final : public grpc::ClientBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  Reactor(grpc::GenericStubCallback& stub, const Case& call, Manner manner,
          std::function<void(Outcome)> done)
      : call_(call), manner_(manner), done_(std::move(done)) {
    const grpc::Slice bytes(call.request.data(), call.request.size(), grpc::Slice::STATIC_SLICE);
    request_ = grpc::ByteBuffer(&bytes, 1);
    context_.set_deadline(std::chrono::system_clock::now() + kDeadline);
    stub.PrepareBidiStreamingCall(&context_, "/fk20.v1.KzgService/" + call.method, {}, this);
    StartWriteLast(&request_, {});
    if (manner != Manner::kNeverRead) StartRead(&response_);
    StartCall();
  }

 private:
  void OnWriteDone(bool) override {
    if (manner_ == Manner::kCancel) context_.TryCancel();
  }

  void OnReadDone(bool ok) override {
    if (!ok) return;
    std::string bytes(ToCord(response_));
    if (call_.method.starts_with("Verify")) bytes = WithoutReasons(bytes);
    if (!shed_ && matched_ < call_.responses.size() && bytes == call_.responses[matched_]) {
      ++matched_;
    } else if (call_.method == "Stream" && matched_ == 0 && !shed_ && IsShedJob(bytes)) {
      shed_ = true;
    } else {
      mismatch_ = true;
    }
    StartRead(&response_);
  }

  void OnDone(const grpc::Status& status) override {
    const Outcome outcome = Judge(status.error_code());
    if (outcome == Outcome::kWrong) {
      std::cerr << absl::StrCat("wrong answer to ", call_.method, " after ", matched_,
                                " good responses: ", status.error_code(), " ",
                                status.error_message(), "\n");
    }
    const auto done = std::move(done_);
    delete this;
    done(outcome);
  }

  Outcome Judge(grpc::StatusCode code) const {
    if (mismatch_) return Outcome::kWrong;
    if (shed_ || code == grpc::RESOURCE_EXHAUSTED) return Outcome::kShed;
    if (code == grpc::DEADLINE_EXCEEDED) return Outcome::kExpired;
    if (code == grpc::CANCELLED && manner_ == Manner::kCancel) return Outcome::kCancelled;
    const grpc::StatusCode expected = call_.responses.empty() ? grpc::INVALID_ARGUMENT : grpc::OK;
    if (code != expected) return Outcome::kWrong;
    if (matched_ == call_.responses.size()) return Outcome::kCorrect;
    // Cancelling discards the responses that have arrived but are unread.
    return manner_ == Manner::kCancel ? Outcome::kCancelled : Outcome::kWrong;
  }

  const Case& call_;
  const Manner manner_;
  std::function<void(Outcome)> done_;
  grpc::ClientContext context_;
  grpc::ByteBuffer request_;
  grpc::ByteBuffer response_;
  size_t matched_ = 0;
  bool shed_ = false;
  bool mismatch_ = false;
};

}  // namespace

struct Caller::Connection {
  grpc::GenericStubCallback stub;
};

Caller::Caller(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  connection_ = std::make_unique<Connection>(grpc::GenericStubCallback(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments)));
}

Caller::~Caller() = default;

void Caller::Start(const Case& call, Manner manner, std::function<void(Outcome)> done) {
  new Reactor(connection_->stub, call, manner, std::move(done));
}

}  // namespace fk20::soak
