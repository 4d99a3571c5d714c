#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "server/scheduler/job.h"
#include "server/scheduler/shares.h"

namespace fk20 {

// A bound on something that calls hold. Bulk work may fill three quarters of it and normal work
// seven eighths, so that the lower priorities are shed first. Past that, only the reserve of
// shares.h is left. Any thread may use it.
class Budget {
  struct GiveBack {
    Sender sender;
    size_t amount;
    void operator()(Budget* budget) const;
  };

 public:
  // Gives its amount back when destroyed, which must be before the budget is.
  using Lease = std::unique_ptr<Budget, GiveBack>;

  // `refusal` says what has run out, and `flag` is the one that sets the limit, with its value.
  Budget(size_t limit, std::string refusal, std::string flag);

  // Fails with RESOURCE_EXHAUSTED, or with INVALID_ARGUMENT if the amount could never fit. An
  // amount of zero asks whether the sender is within its share.
  absl::StatusOr<Lease> Acquire(Sender sender, size_t amount, Priority priority);

  size_t limit() const { return limit_; }
  size_t used() const;

 private:
  const size_t limit_;
  const std::string refusal_, flag_;
  mutable std::mutex mutex_;
  Holdings holdings_;  // Guarded by mutex_.
};

}  // namespace fk20
