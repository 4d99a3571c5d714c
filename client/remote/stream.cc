#include "client/remote/stream.h"

#include <algorithm>
#include <numeric>

#include "client/errors.h"
#include "client/remote/wire.h"
#include "kernels/status_macros.h"

namespace fk20::client {
namespace {

absl::Status ToStatus(const v1::Error& error) {
  if (error.code() == 0) return absl::InternalError("the service sent an error with the code OK");
  return {static_cast<absl::StatusCode>(error.code()), error.message()};
}

// One call's progress through as many streams as it takes.
class StreamedCall {
 public:
  StreamedCall(std::span<const ProveItem> items, Source source, const CallOptions& options,
               size_t blobs_per_job)
      : items_(items),
        source_(source),
        options_(options),
        blobs_per_job_(blobs_per_job),
        results_(items.size()),
        answered_(items.size()),
        pending_(items.size()) {
    std::iota(pending_.begin(), pending_.end(), 0);
  }

  size_t pending() const { return pending_.size(); }
  std::vector<BlobResult> TakeResults() { return std::move(results_); }

  // Sends what is pending over a new stream. OK only if nothing is left.
  absl::Status Attempt(const Channel& channel, const Limit& limit) {
    size_t sent = 0;
    absl::Status refusal;
    const absl::Status finish = channel.Stream(
        "/fk20.v1.KzgService/Stream", [&] { return NextJob(sent); },
        [&](const absl::Cord& response) {
          const absl::Status status = Accept(response);
          if (!status.ok()) refusal = status;
          return status.ok() || IsOutage(status);  // The other jobs may yet be answered.
        },
        limit);

    std::erase_if(pending_, [&](size_t item) { return answered_[item]; });
    if (pending_.empty()) return absl::OkStatus();
    FK20_RETURN_IF_ERROR(refusal);
    FK20_RETURN_IF_ERROR(finish);
    return absl::InternalError("the service ended a stream and left blobs unanswered");
  }

 private:
  // A job's id is the place of its first blob in `pending_`.
  std::optional<absl::Cord> NextJob(size_t& sent) const {
    const size_t id = sent;
    std::vector<ProveItem> job;
    while (sent < pending_.size() && job.size() < blobs_per_job_) {
      job.push_back(items_[pending_[sent++]]);
    }
    if (job.empty()) return std::nullopt;
    return SerializeStreamRequest(id, source_, SerializeJob(job, source_, options_));
  }

  absl::Status Accept(const absl::Cord& bytes) {
    FK20_ASSIGN_OR_RETURN(auto response, Parse<v1::StreamResponse>(bytes));
    if (response.has_job_error()) return ToStatus(response.job_error());
    if (response.id() >= pending_.size() || response.index() >= pending_.size() - response.id()) {
      return absl::InternalError("the service answered a blob that was never sent");
    }
    const size_t item = pending_[response.id() + response.index()];
    if (response.has_error()) return BlameBlob(item, ToStatus(response.error()));
    FK20_ASSIGN_OR_RETURN(results_[item], FromWire(*response.mutable_result(), options_));
    answered_[item] = true;
    return absl::OkStatus();
  }

  const std::span<const ProveItem> items_;
  const Source source_;
  const CallOptions& options_;
  const size_t blobs_per_job_;
  std::vector<BlobResult> results_;
  std::vector<bool> answered_;
  std::vector<size_t> pending_;  // Indices into `items_`. Constant while a stream is open.
};

}  // namespace

absl::StatusOr<std::vector<BlobResult>> ComputeByStream(Link& link,
                                                        std::span<const ProveItem> items,
                                                        Source source, const CallOptions& options,
                                                        size_t blobs_per_job, const Limit& limit) {
  StreamedCall call(items, source, options, blobs_per_job);
  FK20_RETURN_IF_ERROR(link.Retry(limit, [&](const Channel& channel) {
    const size_t before = call.pending();
    const absl::Status status = call.Attempt(channel, limit);
    return Link::Attempt{status, call.pending() < before};
  }));
  return call.TakeResults();
}

}  // namespace fk20::client
