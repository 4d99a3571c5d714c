#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "absl/time/time.h"
#include "server/operations/operation.h"
#include "server/scheduler/job.h"

namespace fk20 {

// The most that a batch of RequestJobs under `key` may cost.
size_t BatchCapacity(BatchKey key, const BatchLimits& limits);

// A request in the scheduler. A subclass takes its answers to the caller.
class RequestJob : public Job {
 public:
  // `request` has at least one item.
  RequestJob(std::unique_ptr<Request> request, Sender sender, absl::Time deadline);

  Request& request() { return *request_; }

  // Takes the answers to the items from `first` on. Several threads may call it at once, for
  // different items and in any order.
  virtual void Deliver(size_t first, std::vector<Answer> answers) = 0;

 private:
  const std::unique_ptr<Request> request_;
};

}  // namespace fk20
