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
#include "server/rpc/port.h"
#include "server/rpc/public_calls.h"
#include "server/telemetry/log.h"

namespace fk20 {
namespace {

// Nothing tells which of a connection's calls its bytes are for. So a public call that can still be
// sent to is ended once its connection has had this much: a stranger's, and one that it shares with
// a caller, as behind a proxy.
constexpr uint64_t kBytesBesideAPublicCall = 64 << 10, kBytesBesideACaller = 16 * kMiB;

absl::Status CheckSetupDigest(std::string_view wanted, std::string_view digest) {
  const std::string hex = absl::BytesToHexString(digest);
  if (absl::EqualsIgnoreCase(absl::StripPrefix(wanted, "0x"), hex)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("fk20-setup-digest does not match the server's setup, whose digest is ", hex));
}

}  // namespace

Reactor::Reactor(GrpcService& service, Connections& connections,
                 grpc::CallbackServerContext& context)
    : service_(service),
      parts_(service.parts_),
      context_(context),
      connection_(connections.Find(ConnectionIdOf(context.peer()))),
      deadline_(start_ + (absl::FromChrono(context.deadline()) - absl::Now())) {}

Reactor::Reactor(GrpcService& service, Connections& connections,
                 grpc::CallbackServerContext& context, const GrpcService::Method& method)
    : Reactor(service, connections, context) {
  method_ = &method;
  account_ = &parts_.metrics.AccountOf("");
  const absl::Status accepted = connection_ ? Accept(connections) : WhyCancelled();
  account_->AddCall();
  Begin(accepted);
}

Reactor::Reactor(GrpcService& service, Connections& connections,
                 grpc::CallbackServerContext& context, std::string_view path, bool with_reflection)
    : Reactor(service, connections, context) {
  Begin(connection_ ? AcceptPublic(connections, path, with_reflection) : WhyCancelled());
}

void Reactor::Begin(const absl::Status& accepted) {
  if (connection_) connection_->OnCall();
  if (accepted.ok()) return call_->Start();
  if (connection_) ++connection_->refused_calls;
  Finish(accepted);
}

absl::Status Reactor::Accept(Connections& connections) {
  FK20_ASSIGN_OR_RETURN(caller_, Identify());
  if (!caller_.label.empty()) account_ = &parts_.metrics.AccountOf(caller_.label);
  connections.Identify(*connection_, caller_.sender.caller);
  service_.Greet(caller_, Metadata("user-agent").value_or(""));
  if (const auto wanted = Metadata("fk20-setup-digest")) {
    FK20_RETURN_IF_ERROR(CheckSetupDigest(*wanted, parts_.setup_digest));
  }
  // The priority is in the request, so the call checks its share of this budget later.
  FK20_ASSIGN_OR_RETURN(slot_, parts_.context.calls.Acquire(caller_.sender, 1, caller_.highest));
  const std::lock_guard lock(service_.mutex_);
  FK20_RETURN_IF_ERROR(service_.refusal_);
  const CallParts parts{parts_.context,  *this,     caller_.sender,
                        caller_.highest, deadline_, *account_};
  call_ = method_->is_stream ? NewStreamCall(parts) : NewUnaryCall(method_->operation, parts);
  service_.reactors_.insert(this);
  return absl::OkStatus();
}

absl::Status Reactor::AcceptPublic(Connections& connections, std::string_view path,
                                   bool with_reflection) {
  has_own_place_ = connection_->TakeOwnPlace();
  if (!has_own_place_) {
    const Sender sender{absl::HashOf(connection_->host()), connection_->id()};
    FK20_ASSIGN_OR_RETURN(slot_, connections.public_calls.Acquire(sender, 1, Priority::kUrgent));
  }
  received_before_ = connection_->received();
  const std::lock_guard lock(service_.mutex_);
  call_ = NewHealthCall(path, service_.refusal_.ok(), *this);
  if (call_ == nullptr && with_reflection) call_ = NewReflectionCall(path, *this);
  if (call_ == nullptr) return absl::UnimplementedError("there is no such method");
  service_.reactors_.insert(this);
  return absl::OkStatus();
}

absl::StatusOr<Caller> Reactor::Identify() const {
  const auto make = [&](std::string name, std::string_view identity) {
    return Caller{.name = std::move(name),
                  .sender = {absl::HashOf(identity), absl::HashOf(identity, connection_->id())}};
  };
  if (const Tokens* tokens = parts_.access.tokens.get()) {
    FK20_ASSIGN_OR_RETURN(const Tokens::Bearer bearer,
                          tokens->Check(Metadata("authorization").value_or("")));
    Caller caller =
        make(absl::StrCat("token ", bearer.name), bearer.named ? bearer.name : bearer.hash);
    caller.label = bearer.named ? bearer.name : "";
    caller.highest = bearer.highest;
    return caller;
  }
  if (!parts_.config.tls.client_ca.empty()) {
    for (const grpc::string_ref& pem :
         context_.auth_context()->FindPropertyValues("x509_pem_cert")) {
      return make(absl::StrCat("the certificate at ", connection_->peer()),
                  {pem.data(), pem.size()});
    }
  }
  return make(connection_->host(), connection_->host());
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

void Reactor::ShedIfOverfed() {
  const uint64_t most = connection_->caller() ? kBytesBesideACaller : kBytesBesideAPublicCall;
  if (!sealed_ && connection_->received() - received_before_ > most) Shed(PublicRequestTooLarge());
}

MemoryGuard::OpenCall Reactor::Describe() const {
  return {&caller_, connection_.get(), start_, receiving_, call_->waiting_bytes()};
}

void Reactor::Shed(const absl::Status& reason) {
  // The reason cannot pass a response that the caller does not read.
  if (std::exchange(shed_, true)) return context_.TryCancel();
  call_->Abort(reason);
}

void Reactor::Read() {
  if (!MayIdle()) waiting_for_caller_.Set(SteadyNow());  // A stream may idle between jobs.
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
  sealed_ = !ok;
  if (!MayIdle()) waiting_for_caller_.Clear();
  if (!ok)
    return context_.IsCancelled() ? call_->Abort(WhyCancelled()) : call_->OnRead(std::nullopt);
  absl::Cord message = ToCord(input_);
  input_.Clear();
  connection_->Settle(message.size());
  if (MayIdle() && parts_.access.tokens) {  // A stream may outlive its token.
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

void Reactor::Record() {
  if (cancelled_ && status_.ok()) status_ = WhyCancelled();
  account_->AddOutcome(status_.code());
  parts_.metrics.RecordCall(method_->name, status_.code(), SteadyNow() - start_);
  if (!status_.ok() && parts_.config.log_level == LogLevel::kDebug) {
    Log(LogLevel::kDebug,
        absl::StrCat(method_->name, " from ",
                     connection_ ? connection_->peer() : "a lost connection", " (",
                     Metadata("user-agent").value_or(""), ") failed: ", status_.ToString()));
  }
}

void Reactor::OnDone() {
  if (call_ != nullptr) {
    const std::lock_guard lock(service_.mutex_);
    service_.reactors_.erase(this);
  }
  if (call_ == nullptr && connection_) --connection_->refused_calls;
  if (has_own_place_) connection_->ReturnOwnPlace();
  if (!is_public()) Record();
  delete this;
}

}  // namespace fk20
