// One connection to each replica, and single attempts at calls. This is the only part of the
// library that sees gRPC.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "absl/time/time.h"
#include "client/remote.h"

namespace grpc {
class Channel;
}

namespace fk20::client {

// When a call ends, answered or not.
struct Limit {
  absl::Time deadline;
  absl::Time patient_until;  // From then on, five failed attempts are enough.
  std::stop_token stop;
};

// Messages are serialised, and a request goes from its cord to the socket with no copy. Every call
// carries the token and the setup digest. Any thread may use it.
class Channel {
 public:
  // A replica that has been silent for `ping_interval` is pinged, and dropped if it stays silent.
  Channel(const RemoteOptions& options, absl::Duration ping_interval);

  // `method` is a path, such as "/fk20.v1.KzgService/Prove".
  absl::StatusOr<absl::Cord> Call(const std::string& method, const absl::Cord& request,
                                  const Limit& limit) const;

  // Writes what `next` returns until it returns nothing, and meanwhile hands the responses to
  // `accept`, which returns false to cancel the stream. Both run on the calling thread.
  absl::Status Stream(const std::string& method,
                      const std::function<std::optional<absl::Cord>()>& next,
                      const std::function<bool(const absl::Cord&)>& accept,
                      const Limit& limit) const;

  // Looks the name up and connects now, if gRPC was waiting to do either again.
  void Reconnect() const;

 private:
  const RemoteOptions options_;
  const std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace fk20::client
