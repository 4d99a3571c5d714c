// A gRPC channel to the service, with the library's policies. It is the only part of the library
// that sees gRPC.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "absl/time/time.h"
#include "client/remote.h"

namespace grpc {
class Channel;
}

namespace fk20::client {

// The pauses between attempts: 10, 30, 90 and 270 ms.
inline constexpr absl::Duration kFirstBackoff = absl::Milliseconds(10);
inline constexpr int kBackoffMultiplier = 3;

// Messages are serialised, and a request goes from its cord to the socket with no copy. Every call
// carries the token and the setup digest. Each Channel has connections of its own. Any thread may
// use it.
class Channel {
 public:
  static absl::StatusOr<Channel> Create(const RemoteOptions& options);

  const RemoteOptions& options() const { return options_; }

  // True if some replica is connected and healthy.
  bool IsReady() const;

  // `method` is a path, such as "/fk20.v1.KzgService/Prove".
  absl::StatusOr<std::string> Call(const std::string& method, const absl::Cord& request,
                                   absl::Time deadline) const;

  // Writes what `next` returns until it returns nothing, and meanwhile hands the responses to
  // `accept`, which returns false to cancel the stream. Both run on the calling thread.
  absl::Status Stream(const std::string& method,
                      const std::function<std::optional<absl::Cord>()>& next,
                      const std::function<bool(const std::string&)>& accept,
                      absl::Time deadline) const;

 private:
  Channel(std::shared_ptr<grpc::Channel> channel, RemoteOptions options)
      : channel_(std::move(channel)), options_(std::move(options)) {}

  std::shared_ptr<grpc::Channel> channel_;
  RemoteOptions options_;
};

}  // namespace fk20::client
