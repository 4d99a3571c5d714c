#include "server/operations/request_job.h"

#include <algorithm>
#include <utility>

namespace fk20 {
namespace {

// Finding the false claims of a batch can take the host a pairing for each. This many take under a
// core-second, so no caller can hold a lane for long, let alone until the watchdog ends the server.
constexpr size_t kMostVerdictsPerBatch = 256;

Job::Spec SpecOf(const Request& request, Sender sender, absl::Time deadline) {
  const auto step = std::ranges::find(Operations(), request.operation) - Operations().begin();
  return {
      .priority = request.priority,
      .key = {.step = static_cast<uint32_t>(step),
              .cell_size = request.cell_size,
              .variant = request.variant,
              .most_items = request.operation->gives_verdicts ? kMostVerdictsPerBatch : SIZE_MAX},
      .deadline = deadline,
      .costs = request.Costs(),
      .sender = sender};
}

}  // namespace

size_t BatchCapacity(BatchKey key, const BatchLimits& limits) {
  const Operation::Unit unit = Operations()[key.step]->unit;
  if (unit == Operation::Unit::kBlobs) return limits.blobs * kCostPerBlob;
  return unit == Operation::Unit::kCells ? limits.cells : limits.openings;
}

RequestJob::RequestJob(std::unique_ptr<Request> request, Sender sender, absl::Time deadline)
    : Job(SpecOf(*request, sender, deadline)), request_(std::move(request)) {}

}  // namespace fk20
