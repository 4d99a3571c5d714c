#include "server/rpc/grpc_service.h"

#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/impl/server_callback_handlers.h>

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/rpc/reactor.h"
#include "server/telemetry/log.h"

namespace fk20 {

GrpcService::GrpcService(Frontend::Parts parts)
    : parts_(std::move(parts)), memory_guard_(parts_.config.limits, parts_.engine_host_bytes) {
  Register({.name = "GetInfo"});
  Register({.name = "Stream", .is_stream = true});
  for (const Operation* operation : Operations()) Register({operation->rpc, operation});
}

void GrpcService::Register(Method described) {
  using grpc::internal::RpcMethod;
  using Handler = grpc::internal::CallbackBidiHandler<grpc::ByteBuffer, grpc::ByteBuffer>;
  Method& method = methods_.emplace_back(std::move(described));
  method.path = absl::StrCat("/", kServiceName, "/", method.name);
  AddMethod(new grpc::internal::RpcServiceMethod(method.path.c_str(), RpcMethod::BIDI_STREAMING,
                                                 /*handler=*/nullptr));
  MarkMethodRawCallback(static_cast<int>(methods_.size()) - 1,
                        new Handler([this, &method](grpc::CallbackServerContext* context) {
                          return new Reactor(*this, method, *context);
                        }));
}

void GrpcService::Tick() {
  if (memory_guard_.Measure()) ShedUploads();
  const absl::Time limit = SteadyNow() - parts_.config.limits.stall_timeout;
  const Budget& memory = parts_.context.memory;
  const bool crowded = memory.used() > memory.limit() / 2;
  const std::lock_guard lock(mutex_);
  for (Reactor* reactor : reactors_) reactor->CancelIfStalledSince(limit, crowded);
}

void GrpcService::ShedUploads() {
  const absl::Status reason = absl::ResourceExhaustedError(
      absl::StrCat("no memory is left for requests that are still arriving (--max_buffer_mib=",
                   parts_.config.limits.max_buffer_mib, ")"));
  const size_t budgeted = parts_.context.memory.used();
  const std::lock_guard lock(mutex_);
  const std::vector<Reactor*> reactors(reactors_.begin(), reactors_.end());
  std::vector<MemoryGuard::OpenCall> calls;
  for (const Reactor* reactor : reactors) calls.push_back(reactor->Describe());
  for (const size_t victim : memory_guard_.ChooseVictims(calls, budgeted)) {
    Log(LogLevel::kWarning, absl::StrCat("memory is short, so a call is ended: it is from ",
                                         calls[victim].caller->name));
    reactors[victim]->Shed(reason);
  }
}

ConnectionGuard::Callers GrpcService::ListCallers() {
  ConnectionGuard::Callers callers;
  const std::lock_guard lock(mutex_);
  for (const Reactor* reactor : reactors_) {
    const MemoryGuard::OpenCall call = reactor->Describe();
    callers[*call.peer] = call.caller->sender.caller;
  }
  return callers;
}

void GrpcService::Drain(const absl::Status& reason) {
  const std::lock_guard lock(mutex_);
  refusal_ = reason;
  for (Reactor* reactor : reactors_) reactor->Drain();
}

}  // namespace fk20
