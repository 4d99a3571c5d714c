#include "server/grpc_service.h"

#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/impl/server_callback_handlers.h>
#include <grpcpp/server_context.h>

#include <atomic>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "kernels/status_macros.h"
#include "proto/byte_buffer.h"
#include "proto/error_detail.h"
#include "server/log.h"

namespace fk20 {
namespace {

// Shares memory rather than copy it.
absl::Cord ToCord(const grpc::ByteBuffer& buffer) {
  constexpr size_t kWorthSharing = 512;  // And longer than what a slice holds inline.
  std::vector<grpc::Slice> slices;
  absl::Cord cord;
  if (!buffer.Dump(&slices).ok()) return cord;
  for (grpc::Slice& slice : slices) {
    const std::string_view bytes(reinterpret_cast<const char*>(slice.begin()), slice.size());
    if (bytes.size() < kWorthSharing) {
      cord.Append(bytes);
    } else {
      cord.Append(absl::MakeCordFromExternal(bytes, [owner = std::move(slice)] {}));
    }
  }
  return cord;
}

absl::Status CheckSetupDigest(std::string_view wanted, std::string_view digest) {
  const std::string hex = absl::BytesToHexString(digest);
  if (absl::EqualsIgnoreCase(absl::StripPrefix(wanted, "0x"), hex)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("fk20-setup-digest does not match the server's setup, whose digest is ", hex));
}

}  // namespace

// Lives from a call's arrival until gRPC is done with it, and then deletes itself.
class GrpcService::Reactor final
    : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>,
      private Transport {
 public:
  Reactor(GrpcService& service, Method method, grpc::CallbackServerContext& context)
      : service_(service),
        parts_(service.parts_),
        method_(method),
        context_(context),
        deadline_(start_ + (absl::FromChrono(context.deadline()) - absl::Now())) {
    if (const absl::Status status = Accept(); !status.ok()) Finish(status);
  }

  // These two need the service's mutex, which keeps the reactor alive.
  void Drain() { call_->Drain(); }
  void CancelIfStalledSince(absl::Time limit) {
    if (waiting_since_.load() < absl::ToUnixNanos(limit)) context_.TryCancel();
  }

 private:
  static constexpr int64_t kNotWaiting = INT64_MAX;

  absl::Status Accept() {
    FK20_RETURN_IF_ERROR(CheckToken());
    if (const auto wanted = Metadata("fk20-setup-digest")) {
      FK20_RETURN_IF_ERROR(CheckSetupDigest(*wanted, parts_.setup_digest));
    }
    // The priority is in the request, so the call checks its share of this budget later.
    FK20_ASSIGN_OR_RETURN(slot_, parts_.context.calls.Acquire(1, Priority::kUrgent));
    {
      const std::lock_guard lock(service_.mutex_);
      FK20_RETURN_IF_ERROR(service_.refusal_);
      call_ = method_ == Method::kStream
                  ? NewStreamCall(parts_.context, parts_.scheduler, *this, deadline_)
                  : NewUnaryCall(method_, parts_.context, parts_.scheduler, *this, deadline_);
      service_.reactors_.insert(this);
    }
    call_->Start();
    return absl::OkStatus();
  }

  std::optional<std::string_view> Metadata(const char* key) const {
    const auto entry = context_.client_metadata().find(key);
    if (entry == context_.client_metadata().end()) return std::nullopt;
    return std::string_view(entry->second.data(), entry->second.size());
  }

  absl::Status CheckToken() const {
    if (parts_.tokens == nullptr) return absl::OkStatus();
    return parts_.tokens->Check(Metadata("authorization").value_or(""));
  }

  void WaitForCaller() { waiting_since_ = absl::ToUnixNanos(SteadyNow()); }

  absl::Status WhyCancelled() const {
    // The caller's timer may fire a moment before ours.
    return SteadyNow() + absl::Milliseconds(10) >= deadline_
               ? absl::DeadlineExceededError("the deadline has passed")
               : absl::CancelledError("the call was cancelled");
  }

  // Transport.
  void Read() override {
    if (method_ != Method::kStream) WaitForCaller();  // A stream may idle between jobs.
    StartRead(&input_);
  }

  void Write(absl::Cord message) override {
    output_ = ToByteBuffer(std::move(message));
    WaitForCaller();
    StartWrite(&output_);
  }

  void WriteAndFinish(absl::Cord message) override {
    output_ = ToByteBuffer(std::move(message));
    WaitForCaller();
    StartWriteAndFinish(&output_, grpc::WriteOptions(), grpc::Status::OK);
  }

  void Finish(const absl::Status& status) override {
    status_ = status;
    WaitForCaller();
    ServerBidiReactor::Finish({static_cast<grpc::StatusCode>(status.code()),
                               std::string(status.message()), ToErrorDetails(status)});
  }

  // ServerBidiReactor.
  void OnReadDone(bool ok) override {
    if (method_ != Method::kStream) waiting_since_ = kNotWaiting;
    if (!ok) {
      return context_.IsCancelled() ? call_->Abort(WhyCancelled()) : call_->OnRead(std::nullopt);
    }
    absl::Cord message = ToCord(input_);
    input_.Clear();
    if (method_ == Method::kStream) {  // A stream may outlive its token.
      if (const absl::Status status = CheckToken(); !status.ok()) return call_->Abort(status);
    }
    call_->OnRead(std::move(message));
  }

  void OnWriteDone(bool ok) override {
    waiting_since_ = kNotWaiting;
    output_.Clear();
    if (!ok) call_->Abort(WhyCancelled());
    call_->OnWritten();
  }

  void OnCancel() override {
    cancelled_ = true;
    if (call_ != nullptr) call_->Abort(WhyCancelled());
  }

  void OnDone() override {
    if (call_ != nullptr) {
      const std::lock_guard lock(service_.mutex_);
      service_.reactors_.erase(this);
    }
    if (cancelled_ && status_.ok()) status_ = WhyCancelled();
    parts_.metrics.RecordCall(method_, status_.code(), SteadyNow() - start_);
    if (!status_.ok() && parts_.config.log_level == LogLevel::kDebug) {
      Log(LogLevel::kDebug,
          absl::StrCat(Name(method_), " from ", context_.peer(), " (",
                       Metadata("user-agent").value_or(""), ") failed: ", status_.ToString()));
    }
    delete this;
  }

  GrpcService& service_;
  const Frontend::Parts& parts_;
  const Method method_;
  grpc::CallbackServerContext& context_;
  const absl::Time start_ = SteadyNow();
  const absl::Time deadline_;

  Budget::Lease slot_;
  std::shared_ptr<Call> call_;  // Null if the call was refused.
  grpc::ByteBuffer input_;
  grpc::ByteBuffer output_;
  absl::Status status_;
  bool cancelled_ = false;
  std::atomic<int64_t> waiting_since_ = kNotWaiting;  // For the caller, in nanoseconds.
};

GrpcService::GrpcService(Frontend::Parts parts) : parts_(std::move(parts)) {
  using grpc::internal::RpcMethod;
  using Handler = grpc::internal::CallbackBidiHandler<grpc::ByteBuffer, grpc::ByteBuffer>;
  for (int i = 0; i < std::ssize(kMethodPaths); ++i) {
    AddMethod(new grpc::internal::RpcServiceMethod(kMethodPaths[i], RpcMethod::BIDI_STREAMING,
                                                   /*handler=*/nullptr));
    MarkMethodRawCallback(i, new Handler([this, i](grpc::CallbackServerContext* context) {
                            return new Reactor(*this, static_cast<Method>(i), *context);
                          }));
  }
}

void GrpcService::Tick() {
  const absl::Time limit = SteadyNow() - parts_.config.limits.stall_timeout;
  const std::lock_guard lock(mutex_);
  for (Reactor* reactor : reactors_) reactor->CancelIfStalledSince(limit);
}

void GrpcService::Drain(const absl::Status& reason) {
  const std::lock_guard lock(mutex_);
  refusal_ = reason;
  for (Reactor* reactor : reactors_) reactor->Drain();
}

}  // namespace fk20
