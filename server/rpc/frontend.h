// The gRPC side of the server: listeners, credentials, health, and a transport for each call.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/address.h"
#include "server/config.h"
#include "server/rpc/access.h"
#include "server/rpc/call.h"
#include "server/rpc/port_shares.h"
#include "server/telemetry/metrics.h"

namespace fk20 {

// One thread may use it.
class Frontend {
 public:
  // Each must outlive the frontend.
  struct Parts {
    const Config& config;
    PortShares ports;
    CallContext& context;
    Metrics& metrics;
    const Access& access;
    std::string setup_digest;
    size_t engine_host_bytes;  // As for MemoryGuard.
  };

  // Starts serving, with health at SERVING.
  static absl::StatusOr<std::unique_ptr<Frontend>> Listen(Parts parts);

  // Closes the listeners, and cancels the calls that are left.
  virtual ~Frontend() = default;

  // With their ports filled in.
  virtual Address address() const = 0;
  virtual std::optional<Address> health_address() const = 0;

  // Ends the calls and connections of callers that have stalled, or hold too much. Call it every
  // 50 ms or so.
  virtual void Tick() = 0;

  // Turns health to NOT_SERVING, answers new calls with `reason`, and lets accepted work finish.
  virtual void Drain(const absl::Status& reason) = 0;

  // After Drain: closes the port, and sends GOAWAY so that callers take their next calls to another
  // replica, even through a balancer of connections. Accepted calls and the health port go on.
  virtual void Close() = 0;
};

}  // namespace fk20
