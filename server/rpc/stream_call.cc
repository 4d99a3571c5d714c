// Any number of jobs in, and one response for each of their blobs out.
//
// The stream reads its next job only while it owes few responses and holds little memory. A caller
// that stops reading therefore stops being read, and HTTP/2 flow control does the rest.
#include <algorithm>
#include <array>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

#include "kernels/status_macros.h"
#include "server/operations/envelopes.h"
#include "server/rpc/call.h"

namespace fk20 {
namespace {

// The window: enough responses to fill a GPU's lanes, and a small part of the memory budget.
constexpr size_t kMaxOwedResponses = 512;
constexpr size_t kWindowsPerBudget = 16;

class StreamCall final : public Call, public std::enable_shared_from_this<StreamCall> {
 public:
  explicit StreamCall(const CallParts& parts) : parts_(parts) {}

  void Start() override {
    const std::lock_guard lock(mutex_);
    Advance();
  }

  void OnRead(std::optional<absl::Cord> message) override {
    StreamJobRequest parsed;
    std::shared_ptr<StreamJob> job;
    if (message.has_value()) parsed = DecodeStreamJob(*message, parts_.context.rules);
    if (parsed.request.ok()) {
      parts_.LimitPriority(**parsed.request);
      const size_t memory = CallContext::MemoryFor(**parsed.request, message->size());
      job = std::make_shared<StreamJob>(shared_from_this(), parsed.id, *std::move(parsed.request),
                                        memory);
    }

    const std::lock_guard lock(mutex_);
    if (!message.has_value()) {
      input_ = Input::kEnded;
    } else if (draining_ || !failure_.ok()) {
      input_ = Input::kRefused;
    } else {
      input_ = Input::kIdle;
      next_job_ = job;
      if (job == nullptr) RefuseJob(parsed.id, parsed.request.status());
    }
    Advance();
  }

  void OnWritten() override {
    const std::lock_guard lock(mutex_);
    --owed_;
    if (const std::shared_ptr<StreamJob> done = std::move(writing_->completes)) {
      memory_ -= done->memory;
      std::erase(jobs_, done);
    }
    writing_.reset();
    Advance();
  }

  size_t waiting_bytes() const override {
    const std::lock_guard lock(mutex_);
    return next_job_ ? next_job_->memory : 0;
  }

  void Drain() override {
    const std::lock_guard lock(mutex_);
    draining_ = true;
    Advance();
  }

  void Abort(const absl::Status& reason) override {
    const std::lock_guard lock(mutex_);
    failure_.Update(reason);
    Advance();
  }

 private:
  enum class Input : uint8_t { kIdle, kReading, kEnded, kRefused };

  struct StreamJob final : RequestJob, std::enable_shared_from_this<StreamJob> {
    StreamJob(std::shared_ptr<StreamCall> owner, uint64_t id, std::unique_ptr<Request> request,
              size_t memory)
        : RequestJob(std::move(request), owner->parts_.sender, owner->parts_.deadline),
          call(std::move(owner)),
          id(id),
          memory(memory),
          responses(spec().costs.size()) {}

    void Deliver(size_t first, std::vector<Answer> answers) override {
      std::vector<absl::Cord> encoded;
      for (Answer& answer : answers) {
        encoded.push_back(EncodeStreamResponse(id, first + encoded.size(), std::move(answer)));
      }
      call->OnResponses(shared_from_this(), first, std::move(encoded));
    }

    void Abort(const absl::Status& reason) override { call->Abort(reason); }

    const std::shared_ptr<StreamCall> call;
    const uint64_t id;
    const size_t memory;

    // Guarded by the call's mutex.
    Budget::Lease lease;
    std::vector<absl::Cord> responses;  // Those that wait for an earlier one. None is empty.
    size_t next = 0;                    // The first response that has not reached the outbox.
  };

  struct Response {
    absl::Cord message;
    std::shared_ptr<StreamJob> completes;  // Set on a job's last response.
    absl::Time ready = SteadyNow();
  };

  void OnResponses(const std::shared_ptr<StreamJob>& job, size_t first,
                   std::vector<absl::Cord> encoded) {
    const std::lock_guard lock(mutex_);
    if (!failure_.ok()) return;
    std::vector<absl::Cord>& responses = job->responses;
    std::ranges::move(encoded, responses.begin() + static_cast<ptrdiff_t>(first));
    while (job->next < responses.size() && !responses[job->next].empty()) {
      absl::Cord message = std::move(responses[job->next++]);
      outboxes_[Rank(job->spec().priority)].push_back(
          {std::move(message), job->next == responses.size() ? job : nullptr});
    }
    Advance();
  }

  // The methods below need `mutex_`.

  // Does whatever the state now allows.
  void Advance() {
    if (finished_) return;
    if (next_job_ != nullptr && failure_.ok()) AdmitNextJob();
    if (!failure_.ok()) {
      DropWork();
      if (!writing_.has_value()) Finish(failure_);
      return;
    }
    if (owed_ == 0 && input_ == Input::kEnded) return Finish(absl::OkStatus());
    if (owed_ == 0 && draining_) {
      return Finish(absl::UnavailableError("the server is shutting down"));
    }
    if (!writing_.has_value()) WriteNext();
    if (input_ == Input::kIdle && next_job_ == nullptr && owed_ < kMaxOwedResponses &&
        memory_ < parts_.context.memory.limit() / kWindowsPerBudget) {
      input_ = Input::kReading;
      parts_.transport.Read();
    }
  }

  // A job that finds the server full waits for the stream's earlier jobs, which will make room.
  // Only with none of those is it refused.
  void AdmitNextJob() {
    const absl::Status status = parts_.Admit(next_job_, next_job_->memory, next_job_->lease);
    if (absl::IsResourceExhausted(status) && !jobs_.empty()) return;
    const std::shared_ptr<StreamJob> job = std::move(next_job_);
    if (status.ok()) {
      owed_ += job->responses.size();
      memory_ += job->memory;
      jobs_.push_back(job);
    } else if (absl::IsResourceExhausted(status) || absl::IsInvalidArgument(status)) {
      RefuseJob(job->id, status);
    } else {
      failure_ = status;
    }
  }

  void RefuseJob(uint64_t id, const absl::Status& error) {
    parts_.account.AddOutcome(error.code());
    ++owed_;
    outboxes_.front().push_back({EncodeJobError(id, error)});
  }

  void WriteNext() {
    for (std::deque<Response>& outbox : outboxes_) {
      if (outbox.empty()) continue;
      writing_ = std::move(outbox.front());
      outbox.pop_front();
      return parts_.transport.Write(std::move(writing_->message), writing_->ready);
    }
  }

  // Jobs point back at the call, so this also lets the call be destroyed.
  void DropWork() {
    for (const auto& job : jobs_) parts_.context.scheduler.Cancel(*job);
    jobs_.clear();
    next_job_.reset();
    for (std::deque<Response>& outbox : outboxes_) outbox.clear();
  }

  void Finish(const absl::Status& status) {
    finished_ = true;
    parts_.transport.Finish(status);
  }

  const CallParts parts_;

  mutable std::mutex mutex_;  // Guards all that follows.
  Input input_ = Input::kIdle;
  std::shared_ptr<StreamJob> next_job_;           // Read, but not yet admitted.
  std::vector<std::shared_ptr<StreamJob>> jobs_;  // Admitted, and not yet fully written.
  std::array<std::deque<Response>, kPriorities.size()> outboxes_;
  std::optional<Response> writing_;
  size_t owed_ = 0;    // Responses not yet written.
  size_t memory_ = 0;  // Of jobs_.
  bool draining_ = false;
  absl::Status failure_;
  bool finished_ = false;
};

}  // namespace

std::shared_ptr<Call> NewStreamCall(const CallParts& parts) {
  return std::make_shared<StreamCall>(parts);
}

}  // namespace fk20
