// The way to the service: which channel a call takes, and when it is tried again.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "client/remote.h"
#include "client/remote/channel.h"

namespace fk20::client {

// Any thread may use it.
class Link {
 public:
  struct Attempt {
    absl::Status status;
    bool progressed = false;  // It failed, but some of its work is done.
  };

  explicit Link(RemoteOptions options);

  const RemoteOptions& options() const { return options_; }

  // Repeats `attempt` through outages, as RemoteOptions::max_attempts and CallOptions::patience
  // say.
  absl::Status Retry(const Limit& limit, absl::FunctionRef<Attempt(const Channel&)> attempt);

  absl::Status Once(const Limit& limit, absl::FunctionRef<absl::Status(const Channel&)> attempt);

  // A server hangs up on a caller that pings more often than it allows. Later calls keep to that.
  void AllowPingsEvery(absl::Duration interval);

 private:
  // The least busy, or a new one if all are busy and there is room.
  std::shared_ptr<const Channel> Pick();
  bool MayRetry(const absl::Status& failure, int failures, const Limit& limit) const;
  absl::Status Explain(absl::Status failure, const Limit& limit) const;

  const RemoteOptions options_;
  // The service has answered once, so the address and the certificates are right.
  std::atomic<bool> reached_ = false;

  std::mutex mutex_;
  absl::Duration ping_interval_;                          // Guarded by mutex_.
  std::vector<std::shared_ptr<const Channel>> channels_;  // Guarded by mutex_.
};

}  // namespace fk20::client
