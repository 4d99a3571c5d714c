#include "server/rpc/call.h"

#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "kernels/status_macros.h"

namespace fk20 {

CallContext::CallContext(Rules request_rules, absl::Cord info, Scheduler& scheduler)
    : rules(std::move(request_rules)),
      info(std::move(info)),
      scheduler(scheduler),
      calls(rules.limits.max_calls, "too many calls are in flight",
            absl::StrCat("--max_calls=", rules.limits.max_calls)),
      memory(rules.limits.max_buffer_mib * kMiB, "no memory is left for requests and replies",
             absl::StrCat("--max_buffer_mib=", rules.limits.max_buffer_mib)) {}

size_t CallContext::MemoryFor(const Request& request, size_t message_bytes) {
  constexpr size_t kBytesPerItem = 512;  // Its bookkeeping, and a verdict, opening or error.
  return message_bytes + request.BulkReplyBytes() + request.size() * kBytesPerItem;
}

absl::Status CallContext::Admit(std::shared_ptr<RequestJob> job, size_t bytes,
                                Budget::Lease& lease) {
  const Job::Spec& spec = job->spec();
  FK20_ASSIGN_OR_RETURN(lease, memory.Acquire(spec.sender, bytes, spec.priority));
  absl::Status status = calls.Acquire(spec.sender, 0, spec.priority).status();
  if (status.ok()) {
    status = scheduler.Submit(std::move(job));
    if (absl::IsResourceExhausted(status)) {
      status = absl::ResourceExhaustedError(absl::StrCat(
          status.message(), " (--max_queued_blobs=", rules.limits.max_queued_blobs, ")"));
    }
  }
  if (!status.ok()) lease.reset();
  return status;
}

absl::Status CallParts::Admit(const std::shared_ptr<RequestJob>& job, size_t bytes,
                              Budget::Lease& lease) const {
  FK20_RETURN_IF_ERROR(context.Admit(job, bytes, lease));
  const std::vector<size_t>& costs = job->spec().costs;
  account.AddBlobs(static_cast<double>(std::reduce(costs.begin(), costs.end())) / kCostPerBlob);
  return absl::OkStatus();
}

}  // namespace fk20
