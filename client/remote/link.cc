#include "client/remote/link.h"

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"
#include "client/errors.h"
#include "client/remote/pause.h"
#include "client/remote/tls_diagnosis.h"

namespace fk20::client {
namespace {

constexpr absl::Duration kBriskPings = absl::Milliseconds(500);

// The pauses between attempts: 10, 30, 90 and 270 ms, and then the longest.
constexpr absl::Duration kFirstPause = absl::Milliseconds(10);
constexpr absl::Duration kLongestPause = absl::Milliseconds(400);
constexpr int kFewAttempts = 5;

}  // namespace

Link::Link(RemoteOptions options) : options_(std::move(options)), ping_interval_(kBriskPings) {}

absl::Status Link::Retry(const Limit& limit, absl::FunctionRef<Attempt(const Channel&)> attempt) {
  absl::Duration pause = kFirstPause;
  for (int failures = 0;; pause = std::min(3 * pause, kLongestPause)) {
    const std::shared_ptr<const Channel> channel = Pick();
    const auto [status, progressed] = attempt(*channel);
    if (status.ok() || progressed || absl::IsResourceExhausted(status)) reached_ = true;
    if (!IsOutage(status)) return status;
    failures = progressed ? 0 : failures + 1;
    if (progressed) pause = kFirstPause;
    if (!MayRetry(status, failures, limit) || absl::Now() + pause >= limit.deadline ||
        !Pause(pause, limit.stop)) {
      return Explain(status, limit);
    }
    channel->Reconnect();
  }
}

absl::Status Link::Once(const Limit& limit,
                        absl::FunctionRef<absl::Status(const Channel&)> attempt) {
  return Explain(attempt(*Pick()), limit);
}

void Link::AllowPingsEvery(absl::Duration interval) {
  // With a margin, since the network may bunch two pings.
  const absl::Duration wanted = std::max(kBriskPings, interval * 6 / 5);
  const std::lock_guard lock(mutex_);
  if (std::exchange(ping_interval_, wanted) != wanted) channels_.clear();
}

std::shared_ptr<const Channel> Link::Pick() {
  const std::lock_guard lock(mutex_);
  const auto calls = [](const auto& channel) { return channel.use_count() - 1; };
  const auto least = std::ranges::min_element(channels_, {}, calls);
  if (least != channels_.end() &&
      (calls(*least) == 0 || std::ssize(channels_) == options_.max_connections)) {
    return *least;
  }
  return channels_.emplace_back(std::make_shared<Channel>(options_, ping_interval_));
}

bool Link::MayRetry(const absl::Status& failure, int failures, const Limit& limit) const {
  if (options_.max_attempts != 0) return failures < options_.max_attempts;
  // A server that is away or full will be back. One that answers nonsense will do so again.
  const bool will_pass = absl::IsUnavailable(failure) || absl::IsResourceExhausted(failure) ||
                         absl::IsCancelled(failure);
  return failures < kFewAttempts || (reached_ && will_pass && absl::Now() < limit.patient_until);
}

absl::Status Link::Explain(absl::Status failure, const Limit& limit) const {
  const std::optional<absl::Status> mistake = DiagnoseTls(failure, options_, limit);
  if (!mistake) return failure;
  // Settings that have worked are not the caller's mistake: a fallback should still step in.
  return reached_ ? absl::UnavailableError(mistake->message()) : *mistake;
}

}  // namespace fk20::client
