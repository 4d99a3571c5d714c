// fk20.v1.KzgService on gRPC's callback API. Part of the frontend.
#pragma once

#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include <mutex>
#include <unordered_set>

#include "server/frontend.h"

namespace fk20 {

// Every method is registered as a bidirectional stream of raw bytes, which on the wire looks the
// same as a unary one. gRPC then hands over a call before it reads the request, so a stranger or a
// call past the limit is refused without its request being buffered, let alone parsed.
class GrpcService final : public grpc::Service {
 public:
  explicit GrpcService(Frontend::Parts parts);

  // As in Frontend.
  void Tick();
  void Drain(const absl::Status& reason);

 private:
  class Reactor;

  const Frontend::Parts parts_;

  std::mutex mutex_;
  absl::Status refusal_;                   // Guarded by mutex_.
  std::unordered_set<Reactor*> reactors_;  // Of accepted calls. Guarded by mutex_.
};

}  // namespace fk20
