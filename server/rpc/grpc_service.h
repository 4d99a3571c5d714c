// fk20.v1.KzgService on gRPC's callback API. Part of the frontend.
#pragma once

#include <grpcpp/impl/service_type.h>

#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_set>

#include "server/rpc/connection_guard.h"
#include "server/rpc/frontend.h"
#include "server/rpc/memory_guard.h"

namespace fk20 {

inline constexpr std::string_view kServiceName = "fk20.v1.KzgService";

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

  explicit GrpcService(Frontend::Parts parts);

  // As in Frontend.
  void Tick();
  void Drain(const absl::Status& reason);

  ConnectionGuard::Callers ListCallers();

 private:
  friend Reactor;

  void Register(Method method);
  void ShedUploads();

  const Frontend::Parts parts_;
  std::deque<Method> methods_;  // gRPC points into them.
  MemoryGuard memory_guard_;

  std::mutex mutex_;
  absl::Status refusal_;                   // Guarded by mutex_.
  std::unordered_set<Reactor*> reactors_;  // Of accepted calls. Guarded by mutex_.
};

}  // namespace fk20
