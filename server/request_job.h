#pragma once

#include <cstddef>
#include <vector>

#include "absl/time/time.h"
#include "server/scheduler/job.h"
#include "server/wire/reply.h"
#include "server/wire/request.h"

namespace fk20 {

// In the queue, a cell to verify or an opening costs 1, and a blob costs this.
inline constexpr size_t kCostPerBlob = 128;

// The most that a batch of RequestJobs under `key` may cost.
size_t BatchCapacity(BatchKey key, const BatchLimits& limits);

// A request in the scheduler. A subclass takes its answers to the caller.
class RequestJob : public Job {
 public:
  // `request` has at least one item.
  RequestJob(Request request, absl::Time deadline);

  // Each item is moved out by the one batch that takes it. The other fields never change.
  Request& request() { return request_; }

  // Takes the answers to the items from `first` on. Several threads may call it at once, for
  // different items and in any order.
  virtual void Deliver(size_t first, std::vector<Answer> answers) = 0;

 private:
  Request request_;
};

}  // namespace fk20
