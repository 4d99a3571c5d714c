#include "server/operations/engine_runner.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "kernels/status_macros.h"
#include "server/operations/request_job.h"

namespace fk20 {
namespace {

RequestJob& JobOf(const Slice& slice) { return static_cast<RequestJob&>(*slice.job); }

void Deliver(Work& work, const Batch& batch) {
  // Sending a reply copies it to the socket, so large ones go side by side.
  constexpr size_t kBytesWorthAThread = 1 << 20;
  std::vector<std::jthread> senders;
  size_t item = 0;
  for (const Slice& slice : batch) {
    std::vector<Answer> answers;
    size_t bytes = 0;
    for (size_t i = slice.begin; i < slice.end; ++i) {
      const Answer& answer = answers.emplace_back(work.Encode(item++, JobOf(slice).request()));
      if (answer.ok()) bytes += answer->size();
    }
    if (bytes >= kBytesWorthAThread && &slice != &batch.back()) {
      senders.emplace_back(&RequestJob::Deliver, &JobOf(slice), slice.begin, std::move(answers));
    } else {
      JobOf(slice).Deliver(slice.begin, std::move(answers));
    }
  }
}

// A false claim takes a pairing of its own to find, and its sender pays for that.
std::vector<size_t> Surcharges(const Work& work, const Batch& batch) {
  std::vector<size_t> surcharges;
  size_t item = 0;
  for (const Slice& slice : batch) {
    size_t& surcharge = surcharges.emplace_back();
    for (size_t i = slice.begin; i < slice.end; ++i)
      surcharge += work.IsFalseClaim(item++) ? kCostPerBlob : 0;
  }
  return surcharges;
}

// Whatever an engine says when a whole batch fails, callers must not take it for their own fault.
absl::Status AsFault(const absl::Status& status) {
  if (status.ok() || absl::IsUnavailable(status)) return status;
  return absl::UnavailableError(absl::StrCat("the engine failed: ", status.message()));
}

}  // namespace

size_t EngineRunner::Capacity(BatchKey key) const {
  return BatchCapacity(key, engine_.Limits(key.cell_size));
}

absl::StatusOr<Runner::Delivery> EngineRunner::Run(const Batch& batch, Urgency urgency) {
  const Request& first = JobOf(batch.front()).request();
  const Operation& operation = *first.operation;
  std::unique_ptr<Work> work = first.NewWork();
  for (const Slice& slice : batch) {
    metrics_.RecordWait(slice.job->spec().priority, slice.waited);
    work->Take(JobOf(slice).request(), slice.begin, slice.end);
  }
  const bool check_all = self_check_ == SelfCheck::kAll;
  const bool may_sample = self_check_ == SelfCheck::kSample && !operation.gives_verdicts;
  const std::optional<size_t> sample = may_sample ? PickSample(work->size()) : std::nullopt;
  for (size_t item = 0; item < work->size(); ++item) {
    if (check_all || item == sample) work->AddEvidence(item);
  }

  const absl::Time start = SteadyNow();
  FK20_RETURN_IF_ERROR(AsFault(work->Run({engine_, referee_, urgency})));
  metrics_.RecordBatch(operation.step, work->size(), operation.unit == Operation::Unit::kBlobs,
                       SteadyNow() - start);
  if (check_all) FK20_RETURN_IF_ERROR(Check(*work, urgency));

  // The items go along so that their memory is freed after the lane is. Nobody waits for a sample.
  return Delivery{.surcharges = Surcharges(*work, batch),
                  .send = [this, sample, work = std::move(work)](const Batch& delivered) {
                    const std::unique_ptr<Work> kept = sample ? work->CopyOf(*sample) : nullptr;
                    Deliver(*work, delivered);
                    return kept ? CheckSample(*kept) : absl::OkStatus();
                  }};
}

std::optional<size_t> EngineRunner::PickSample(size_t count) {
  const std::lock_guard lock(mutex_);
  if (SteadyNow() < sample_due_) return std::nullopt;
  sample_due_ = absl::InfiniteFuture();
  return std::uniform_int_distribution<size_t>(0, count - 1)(random_);
}

absl::Status EngineRunner::CheckSample(const Work& sample) {
  const absl::Time start = SteadyNow();
  absl::Status status = Check(sample, Urgency::kNormal);
  const absl::Time end = SteadyNow();
  const std::lock_guard lock(mutex_);
  sample_due_ = end + std::max(100 * (end - start), absl::Milliseconds(500));
  return status;
}

absl::Status EngineRunner::Check(const Work& work, Urgency urgency) {
  const absl::StatusOr<size_t> checked = work.Check({engine_, referee_, urgency});
  metrics_.RecordSelfCheck(checked.ok(), checked.value_or(work.size()));
  return AsFault(checked.status());
}

}  // namespace fk20
