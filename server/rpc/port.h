// Listens in gRPC's place. gRPC shows calls and never connections, so each is accepted here, and
// handed over inside a wrapper that counts its bytes, can make it wait, and can close it.
#pragma once

#include <grpc/event_engine/event_engine.h>
#include <grpcpp/passive_listener.h>
#include <grpcpp/resource_quota.h>

#include <cstdint>
#include <future>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/address.h"
#include "server/rpc/connections.h"

namespace fk20 {

// The id of a call's connection, from gRPC's name for its peer.
uint64_t ConnectionIdOf(std::string_view peer);

class Port {
 public:
  // The last three must outlive it.
  static absl::StatusOr<std::unique_ptr<Port>> Open(const Address& address,
                                                    const grpc::ResourceQuota& quota,
                                                    Connections& connections,
                                                    grpc::experimental::PassiveListener& server);

  // Stops listening. The connections stay open.
  ~Port();

  // With its port filled in.
  const Address& address() const { return address_; }

 private:
  explicit Port(Address address) : address_(std::move(address)) {}

  Address address_;
  std::shared_ptr<grpc_event_engine::experimental::EventEngine> engine_;
  std::unique_ptr<grpc_event_engine::experimental::EventEngine::Listener> listener_;
  std::future<void> has_stopped_;
};

}  // namespace fk20
