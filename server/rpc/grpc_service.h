// fk20.v1.KzgService on gRPC's callback API. Part of the frontend.
#pragma once

#include <grpcpp/generic/callback_generic_service.h>
#include <grpcpp/impl/service_type.h>

#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <unordered_set>

#include "server/rpc/connections.h"
#include "server/rpc/frontend.h"
#include "server/rpc/memory_guard.h"

namespace fk20 {

class Reactor;

// Every method is registered as a bidirectional stream of raw bytes, which on the wire looks the
// same as a unary one. gRPC then hands over a call before it reads the request, so a stranger or a
// call past the limit is refused without its request being buffered, let alone parsed.
class GrpcService final : public grpc::Service {
 public:
  struct Method {
    std::string_view name;
    const Operation* operation = nullptr;  // GetInfo and Stream have none.
    bool is_stream = false;
    std::string path;
  };

  // `connections` are those of its port, and must outlive it.
  GrpcService(Frontend::Parts parts, Connections& connections);

  // As in Frontend.
  void Tick();
  void Drain(const absl::Status& reason);

 private:
  friend Reactor;

  void Register(Method method);
  void GuardMemory();
  void Greet(const Caller& caller, std::string_view user_agent);

  const Frontend::Parts parts_;
  Connections& connections_;
  std::deque<Method> methods_;  // gRPC points into them.
  MemoryGuard memory_guard_;

  std::mutex mutex_;
  absl::Status refusal_;                   // Guarded by mutex_.
  std::unordered_set<Reactor*> reactors_;  // Of accepted calls. Guarded by mutex_.
  std::unordered_set<uint64_t> greeted_;   // Callers. Guarded by mutex_.

  std::jthread guard_thread_;  // Last, since it uses the rest.
};

// Every other method of a port: health, reflection if it is wanted, and a refusal for the rest.
class PublicService final : public grpc::CallbackGenericService {
 public:
  // Both must outlive it.
  PublicService(GrpcService& service, Connections& connections, bool with_reflection)
      : service_(service), connections_(connections), with_reflection_(with_reflection) {}

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override;

 private:
  GrpcService& service_;
  Connections& connections_;
  const bool with_reflection_;
};

}  // namespace fk20
