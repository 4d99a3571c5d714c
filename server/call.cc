#include "server/call.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace fk20 {

CallContext::CallContext(const Limits& limits, std::vector<uint32_t> cell_sizes, absl::Cord info)
    : limits(limits),
      parser(limits, std::move(cell_sizes)),
      info(std::move(info)),
      calls(limits.max_calls,
            absl::StrCat("too many calls are in flight (--max_calls=", limits.max_calls, ")")),
      memory(limits.max_buffer_mib * kMiB,
             absl::StrCat("no memory is left for requests and replies (--max_buffer_mib=",
                          limits.max_buffer_mib, ")")) {}

size_t CallContext::MemoryFor(const Request& request, size_t message_bytes) {
  constexpr size_t kBytesPerItem = 512;  // Its bookkeeping, and a verdict, opening or error.
  return message_bytes + BlobResultBytes(request) + request.size() * kBytesPerItem;
}

absl::Status CallContext::Submit(Scheduler& scheduler, std::shared_ptr<RequestJob> job) const {
  absl::Status status = scheduler.Submit(std::move(job));
  if (!absl::IsResourceExhausted(status)) return status;
  return absl::ResourceExhaustedError(
      absl::StrCat(status.message(), " (--max_queued_blobs=", limits.max_queued_blobs, ")"));
}

}  // namespace fk20
