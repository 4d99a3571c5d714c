#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/scheduler/job.h"

namespace fk20 {

// A bound on something that calls hold. Bulk work may fill three quarters of it and normal work
// seven eighths, so that the lower priorities are shed first. Any thread may use it.
class Budget {
  struct GiveBack {
    size_t amount;
    void operator()(Budget* budget) const { budget->used_ -= amount; }
  };

 public:
  // Gives its amount back when destroyed, which must be before the budget is.
  using Lease = std::unique_ptr<Budget, GiveBack>;

  // `refusal` says what has run out, and names the flag.
  Budget(size_t limit, std::string refusal);

  // Fails with RESOURCE_EXHAUSTED. An amount of zero asks whether the priority is within its share.
  absl::StatusOr<Lease> Acquire(size_t amount, Priority priority);

  size_t limit() const { return limit_; }
  size_t used() const { return used_; }

 private:
  const size_t limit_;
  const std::string refusal_;
  std::atomic<size_t> used_ = 0;
};

}  // namespace fk20
