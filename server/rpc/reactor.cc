#include "server/rpc/reactor.h"

#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "kernels/status_macros.h"
#include "proto/byte_buffer.h"
#include "proto/error_detail.h"
#include "server/rpc/sockets.h"
#include "server/telemetry/log.h"

namespace fk20 {
namespace {

absl::Status CheckSetupDigest(std::string_view wanted, std::string_view digest) {
  const std::string hex = absl::BytesToHexString(digest);
  if (absl::EqualsIgnoreCase(absl::StripPrefix(wanted, "0x"), hex)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("fk20-setup-digest does not match the server's setup, whose digest is ", hex));
}

}  // namespace

Reactor::Reactor(GrpcService& service, const GrpcService::Method& method,
                 grpc::CallbackServerContext& context)
    : service_(service),
      parts_(service.parts_),
      method_(method),
      context_(context),
      peer_(context.peer()),
      deadline_(start_ + (absl::FromChrono(context.deadline()) - absl::Now())) {
  if (const absl::Status status = Accept(); !status.ok()) Finish(status);
}

absl::Status Reactor::Accept() {
  FK20_ASSIGN_OR_RETURN(caller_, Identify());
  if (const auto wanted = Metadata("fk20-setup-digest")) {
    FK20_RETURN_IF_ERROR(CheckSetupDigest(*wanted, parts_.setup_digest));
  }
  // The priority is in the request, so the call checks its share of this budget later.
  FK20_ASSIGN_OR_RETURN(slot_, parts_.context.calls.Acquire(caller_.sender, 1, caller_.highest));
  {
    const std::lock_guard lock(service_.mutex_);
    FK20_RETURN_IF_ERROR(service_.refusal_);
    const CallParts parts{parts_.context, *this, caller_.sender, caller_.highest, deadline_};
    call_ = method_.is_stream ? NewStreamCall(parts) : NewUnaryCall(method_.operation, parts);
    service_.reactors_.insert(this);
  }
  call_->Start();
  return absl::OkStatus();
}

absl::StatusOr<Caller> Reactor::Identify() const {
  const auto make = [&](std::string name, std::string_view identity, Priority highest) {
    return Caller{
        std::move(name), {absl::HashOf(identity), absl::HashOf(identity, peer_)}, highest};
  };
  if (const Tokens* tokens = parts_.access.tokens.get()) {
    FK20_ASSIGN_OR_RETURN(const Tokens::Bearer bearer,
                          tokens->Check(Metadata("authorization").value_or("")));
    return make(absl::StrCat("token ", bearer.name), bearer.named ? bearer.name : bearer.hash,
                bearer.highest);
  }
  if (!parts_.config.tls.client_ca.empty()) {
    for (const grpc::string_ref& pem :
         context_.auth_context()->FindPropertyValues("x509_pem_cert")) {
      return make(absl::StrCat("the certificate at ", peer_), {pem.data(), pem.size()},
                  Priority::kUrgent);
    }
  }
  const std::string host = HostOf(peer_);
  return make(host, host, Priority::kUrgent);
}

std::optional<std::string_view> Reactor::Metadata(const char* key) const {
  const auto entry = context_.client_metadata().find(key);
  if (entry == context_.client_metadata().end()) return std::nullopt;
  return std::string_view(entry->second.data(), entry->second.size());
}

absl::Status Reactor::WhyCancelled() const {
  // The caller's timer may fire a moment before ours.
  return SteadyNow() + absl::Milliseconds(10) >= deadline_
             ? absl::DeadlineExceededError("the deadline has passed")
             : absl::CancelledError("the call was cancelled");
}

void Reactor::CancelIfStalledSince(absl::Time limit, bool crowded) {
  if (waiting_for_caller_.IsBefore(limit) || (crowded && response_ready_.IsBefore(limit)))
    context_.TryCancel();
}

MemoryGuard::OpenCall Reactor::Describe() const {
  return {&caller_, &peer_, start_, receiving_, call_->waiting_bytes()};
}

void Reactor::Shed(const absl::Status& reason) {
  // The reason cannot pass a response that the caller does not read.
  if (std::exchange(shed_, true)) return context_.TryCancel();
  call_->Abort(reason);
}

void Reactor::Read() {
  if (!method_.is_stream) waiting_for_caller_.Set(SteadyNow());  // A stream may idle between jobs.
  receiving_ = true;
  StartRead(&input_);
}

void Reactor::Write(absl::Cord message, absl::Time ready) {
  output_ = ToByteBuffer(std::move(message));
  waiting_for_caller_.Set(SteadyNow());
  response_ready_.Set(ready);
  StartWrite(&output_);
}

void Reactor::WriteAndFinish(absl::Cord message) {
  output_ = ToByteBuffer(std::move(message));
  waiting_for_caller_.Set(SteadyNow());
  StartWriteAndFinish(&output_, grpc::WriteOptions(), grpc::Status::OK);
}

void Reactor::Finish(const absl::Status& status) {
  status_ = status;
  waiting_for_caller_.Set(SteadyNow());
  ServerBidiReactor::Finish({static_cast<grpc::StatusCode>(status.code()),
                             std::string(status.message()), ToErrorDetails(status)});
}

void Reactor::OnReadDone(bool ok) {
  receiving_ = false;
  if (!method_.is_stream) waiting_for_caller_.Clear();
  if (!ok)
    return context_.IsCancelled() ? call_->Abort(WhyCancelled()) : call_->OnRead(std::nullopt);
  absl::Cord message = ToCord(input_);
  input_.Clear();
  service_.memory_guard_.OnRequest(peer_, message.size());
  if (method_.is_stream && parts_.access.tokens) {  // A stream may outlive its token.
    const absl::StatusOr<Caller> now = Identify();
    if (!now.ok()) return call_->Abort(now.status());
    if (Rank(now->highest) > Rank(caller_.highest)) {
      return call_->Abort(absl::UnavailableError("the token's priority has been lowered"));
    }
  }
  call_->OnRead(std::move(message));
}

void Reactor::OnWriteDone(bool ok) {
  waiting_for_caller_.Clear();
  response_ready_.Clear();
  output_.Clear();
  if (!ok) call_->Abort(WhyCancelled());
  call_->OnWritten();
}

void Reactor::OnCancel() {
  cancelled_ = true;
  if (call_ != nullptr) call_->Abort(WhyCancelled());
}

void Reactor::OnDone() {
  if (call_ != nullptr) {
    const std::lock_guard lock(service_.mutex_);
    service_.reactors_.erase(this);
  }
  if (cancelled_ && status_.ok()) status_ = WhyCancelled();
  parts_.metrics.RecordCall(method_.name, status_.code(), SteadyNow() - start_);
  if (!status_.ok() && parts_.config.log_level == LogLevel::kDebug) {
    Log(LogLevel::kDebug,
        absl::StrCat(method_.name, " from ", peer_, " (", Metadata("user-agent").value_or(""),
                     ") failed: ", status_.ToString()));
  }
  delete this;
}

}  // namespace fk20
