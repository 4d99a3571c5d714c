#include "server/rpc/grpc_service.h"

#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/impl/server_callback_handlers.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "server/rpc/public_calls.h"
#include "server/rpc/reactor.h"
#include "server/telemetry/log.h"

namespace fk20 {
namespace {

constexpr std::chrono::milliseconds kGuardPeriod(50);

// The first NAME/VERSION of a user agent.
std::string_view LibraryIn(std::string_view user_agent) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("/.+-_", c);
  };
  for (const std::string_view word : absl::StrSplit(user_agent, ' ')) {
    if (absl::StrContains(word, '/') && std::ranges::all_of(word, is_plain))
      return word.substr(0, 64);
  }
  return "an unknown library";
}

}  // namespace

GrpcService::GrpcService(Frontend::Parts parts, Connections& connections)
    : parts_(std::move(parts)),
      connections_(connections),
      memory_guard_(parts_.config.limits, parts_.engine_host_bytes) {
  Register({.name = "GetInfo"});
  Register({.name = "Stream", .is_stream = true});
  for (const Operation* operation : Operations()) Register({operation->rpc, operation});
  guard_thread_ = std::jthread([this](const std::stop_token& stop) {
    connections_.Watch(stop, kGuardPeriod, [this] { GuardMemory(); });
  });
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
                          return new Reactor(*this, connections_, *context, method);
                        }));
}

void GrpcService::Tick() {
  const absl::Time limit = SteadyNow() - parts_.config.limits.stall_timeout;
  const Budget& memory = parts_.context.memory;
  const bool crowded = memory.used() > memory.limit() / 2;
  const std::lock_guard lock(mutex_);
  for (Reactor* reactor : reactors_) {
    reactor->CancelIfStalledSince(limit, crowded);
    if (reactor->is_public()) reactor->ShedIfOverfed();
  }
}

void GrpcService::GuardMemory() {
  if (!memory_guard_.Measure()) return;
  const absl::Status reason = absl::ResourceExhaustedError(
      absl::StrCat("no memory is left for requests that are still arriving (--max_buffer_mib=",
                   parts_.config.limits.max_buffer_mib, ")"));
  const size_t budgeted = parts_.context.memory.used();
  const std::lock_guard lock(mutex_);
  std::vector<Reactor*> reactors(reactors_.begin(), reactors_.end());
  std::erase_if(reactors, std::mem_fn(&Reactor::is_public));
  std::vector<MemoryGuard::OpenCall> calls;
  for (const Reactor* reactor : reactors) calls.push_back(reactor->Describe());
  for (const size_t victim : memory_guard_.ChooseVictims(calls, budgeted)) {
    Log(LogLevel::kWarning, absl::StrCat("memory is short, so a call is ended: it is from ",
                                         calls[victim].caller->name));
    reactors[victim]->Shed(reason);
  }
}

void GrpcService::Greet(const Caller& caller, std::string_view user_agent) {
  constexpr size_t kMostGreeted = 4096;
  if (const std::lock_guard lock(mutex_);
      greeted_.size() == kMostGreeted || !greeted_.insert(caller.sender.caller).second) {
    return;
  }
  Log(LogLevel::kInfo,
      absl::StrCat("a new caller: ", caller.name, ", with ", LibraryIn(user_agent)));
}

void GrpcService::Drain(const absl::Status& reason) {
  const std::lock_guard lock(mutex_);
  refusal_ = reason;
  for (Reactor* reactor : reactors_) reactor->Drain();
}

grpc::ServerGenericBidiReactor* PublicService::CreateReactor(
    grpc::GenericCallbackServerContext* context) {
  return new Reactor(service_, connections_, *context, context->method(), with_reflection_);
}

}  // namespace fk20
