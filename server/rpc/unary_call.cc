// One request, and one response that holds an answer for each of its items.
#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "kernels/status_macros.h"
#include "proto/error_detail.h"
#include "server/operations/envelopes.h"
#include "server/rpc/call.h"

namespace fk20 {
namespace {

class UnaryCall final : public Call, public std::enable_shared_from_this<UnaryCall> {
 public:
  UnaryCall(const Operation* operation, const CallParts& parts)
      : operation_(operation), parts_(parts) {}

  void Start() override { parts_.transport.Read(); }

  void OnRead(std::optional<absl::Cord> message) override {
    const absl::Status status = message.has_value()
                                    ? Accept(*message)
                                    : absl::InvalidArgumentError("the call carried no request");
    if (!status.ok()) Abort(status);
  }

  void Abort(const absl::Status& reason) override {
    if (finished_.exchange(true)) return;
    CancelJob();
    parts_.transport.Finish(reason);
  }

 private:
  // Collects the answers. The first bad item fails the call.
  class Collector final : public RequestJob {
   public:
    Collector(std::shared_ptr<UnaryCall> call, std::unique_ptr<Request> request)
        : RequestJob(std::move(request), call->parts_.sender, call->parts_.deadline),
          call_(std::move(call)),
          answers_(spec().costs.size()),
          missing_(answers_.size()) {}

    void Deliver(size_t first, std::vector<Answer> answers) override {
      for (size_t i = 0; i < answers.size(); ++i) {
        if (const absl::Status& error = answers[i].status(); !error.ok()) {
          return Abort(BadBlobError(error.code(), {first + i, std::string(error.message())}));
        }
        answers_[first + i] = *std::move(answers[i]);
      }
      if ((missing_ -= answers.size()) == 0) call_->Reply(EncodeUnaryResponse(answers_));
    }

    void Abort(const absl::Status& reason) override { call_->Abort(reason); }

   private:
    const std::shared_ptr<UnaryCall> call_;
    std::vector<absl::Cord> answers_;  // Each is written by one thread, and read by the last.
    std::atomic<size_t> missing_;
  };

  absl::Status Accept(const absl::Cord& message) {
    CallContext& context = parts_.context;
    if (operation_ == nullptr) {
      FK20_RETURN_IF_ERROR(DecodeInfoRequest(message));
      Reply(context.info);
      return absl::OkStatus();
    }
    FK20_ASSIGN_OR_RETURN(std::unique_ptr<Request> request,
                          operation_->Decode(message, context.rules, CallKind::kUnary));
    if (request->size() == 0) {
      Reply(absl::Cord());
      return absl::OkStatus();
    }
    const size_t most = context.rules.limits.max_response_bytes;
    if (const size_t bytes = request->BulkReplyBytes(); bytes > most) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "the reply would have %d bytes (--max_response_bytes=%d); use Stream, or ask for less",
          bytes, most));
    }
    parts_.LimitPriority(*request);
    const size_t memory = CallContext::MemoryFor(*request, message.size());
    const auto job = std::make_shared<Collector>(shared_from_this(), std::move(request));
    {
      const std::lock_guard lock(mutex_);
      job_ = job;
    }
    FK20_RETURN_IF_ERROR(parts_.Admit(job, memory, memory_));
    if (finished_) CancelJob();  // An Abort() just now may have found nothing to cancel.
    return absl::OkStatus();
  }

  void Reply(absl::Cord response) {
    if (!finished_.exchange(true)) parts_.transport.WriteAndFinish(std::move(response));
  }

  void CancelJob() {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Job> job = job_.lock();
    lock.unlock();
    if (job != nullptr) parts_.context.scheduler.Cancel(*job);
  }

  const Operation* const operation_;
  const CallParts parts_;

  std::atomic<bool> finished_ = false;
  Budget::Lease memory_;  // Held until the reply has left and no batch holds an item.
  std::mutex mutex_;
  std::weak_ptr<Job> job_;  // Guarded by mutex_.
};

}  // namespace

std::shared_ptr<Call> NewUnaryCall(const Operation* operation, const CallParts& parts) {
  return std::make_shared<UnaryCall>(operation, parts);
}

}  // namespace fk20
