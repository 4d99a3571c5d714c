// Each kind of call, on a transport that only keeps what it is told and an engine that waits.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <condition_variable>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "fk20/v1/kzg_service.pb.h"
#include "grpc_standard/health.pb.h"
#include "server/rpc/call.h"
#include "server/rpc/public_calls.h"

namespace fk20 {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// It also holds each call to the rules of Transport.
class FakeTransport final : public Transport {
 public:
  void Read() override {
    Change([&] { EXPECT_FALSE(std::exchange(reading_, true)); });
  }
  void Write(absl::Cord message, absl::Time) override {
    Change([&] { EXPECT_FALSE(std::exchange(written_, message)); });
  }
  void Finish(const absl::Status& status) override {
    Change([&] {
      EXPECT_FALSE(written_);
      status_ = status;
    });
  }
  void WriteAndFinish(absl::Cord message) override {
    Change([&] {
      written_ = message;
      status_ = absl::OkStatus();
    });
  }

  void Send(Call& call, std::optional<std::string> message) {
    if (const std::lock_guard lock(mutex_); !std::exchange(reading_, false)) FAIL() << "not read";
    call.OnRead(message ? std::optional(absl::Cord(*message)) : std::nullopt);
  }

  std::string Receive(Call& call) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return written_ || status_; });
    std::string message(std::exchange(written_, std::nullopt).value_or(absl::Cord("none")));
    const bool is_finished = status_.has_value();
    lock.unlock();
    if (!is_finished) call.OnWritten();
    return message;
  }

  template <typename Message>
  Message Receive(Call& call) {
    Message message;
    EXPECT_TRUE(message.ParseFromString(Receive(call)));
    return message;
  }

  absl::Status AwaitStatus() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return status_.has_value(); });
    return status_.value_or(absl::UnknownError(""));
  }

  bool reading() {
    const std::lock_guard lock(mutex_);
    return reading_;
  }

 private:
  void Change(const std::function<void()>& change) {
    const std::lock_guard lock(mutex_);
    EXPECT_FALSE(status_) << "it has finished";
    change();
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  bool reading_ = false;
  std::optional<absl::Cord> written_;
  std::optional<absl::Status> status_;
};

// Each item's commitment is its index in its request.
class WaitingRunner final : public Runner {
 public:
  int concurrency() const override { return 1; }
  size_t Capacity(BatchKey) const override { return 4 * kCostPerBlob; }

  absl::StatusOr<Delivery> Run(const Batch& batch, Urgency) override {
    is_open.wait(false);
    return Delivery{std::vector<size_t>(batch.size()), [this](const Batch& slices) {
                      for (const Slice& slice : slices) Deliver(slice);
                      return absl::OkStatus();
                    }};
  }

  void Open() {
    is_open = true;
    is_open.notify_all();
  }

  std::atomic<bool> is_open = false;
  size_t bad_index = SIZE_MAX;

 private:
  void Deliver(const Slice& slice) const {
    std::vector<Answer> answers;
    for (size_t i = slice.begin; i < slice.end; ++i) {
      v1::BlobResult result;
      result.set_commitment(absl::StrCat(i));
      answers.push_back(i == bad_index ? Answer(absl::InvalidArgumentError("bad"))
                                       : result.SerializeAsCord());
    }
    static_cast<RequestJob&>(*slice.job).Deliver(slice.begin, std::move(answers));
  }
};

struct FakeAccount final : Account {
  void AddCall() override {}
  void AddBlobs(double more) override { blobs += more; }
  void AddOutcome(absl::StatusCode code) override { outcomes.push_back(code); }

  std::atomic<double> blobs = 0;
  std::vector<absl::StatusCode> outcomes;
};

v1::ProveRequest Blobs(int count) {
  v1::ProveRequest request;
  for (int i = 0; i < count; ++i) request.add_blobs(std::string(kBytesPerBlob, 0));
  return request;
}

std::string JobOf(uint64_t id, int blobs) {
  v1::StreamRequest job;
  job.set_id(id);
  *job.mutable_prove() = Blobs(blobs);
  return job.SerializeAsString();
}

class CallTest : public ::testing::Test {
 protected:
  ~CallTest() override {
    if (call_) call_->Abort(absl::CancelledError());
    runner_.Open();
  }

  Call& Start(std::shared_ptr<Call> call) {
    call_ = std::move(call);
    call_->Start();
    return *call_;
  }

  FakeTransport wire_;
  FakeAccount account_;
  WaitingRunner runner_;
  CallContext context_{
      {{.max_blobs_per_request = 8, .max_buffer_mib = 16}, {64}}, absl::Cord("info"), scheduler_};
  Scheduler scheduler_{std::array<Runner*, 1>{&runner_}, {.max_waiting_cost = 8 * kCostPerBlob}};
  const CallParts parts_{context_, wire_, {1, 1}, Priority::kUrgent, absl::InfiniteFuture(),
                         account_};
  std::shared_ptr<Call> call_;
};

TEST_F(CallTest, AUnaryCallHoldsMemoryUntilItsAnswersHaveLeftInOrder) {
  Call& call = Start(NewUnaryCall(&kProve, parts_));
  wire_.Send(call, Blobs(7).SerializeAsString());
  EXPECT_GT(context_.memory.used(), 7 * kBytesPerBlob);
  EXPECT_EQ(account_.blobs, 7);
  runner_.Open();
  std::string order;
  const auto response = wire_.Receive<v1::ProveResponse>(call);
  for (const v1::BlobResult& result : response.results()) order += result.commitment();
  EXPECT_EQ(order, "0123456");
}

TEST_F(CallTest, OneBadItemFailsAUnaryCallAndIsNamed) {
  runner_.bad_index = 5;
  runner_.Open();
  wire_.Send(Start(NewUnaryCall(&kProve, parts_)), Blobs(7).SerializeAsString());
  EXPECT_THAT(wire_.AwaitStatus().message(), HasSubstr("blob 5: bad"));
}

TEST_F(CallTest, ARefusedCallHoldsNothingAndCountsNoWork) {
  wire_.Send(Start(NewUnaryCall(&kProve, parts_)), Blobs(9).SerializeAsString());
  EXPECT_THAT(wire_.AwaitStatus().message(), HasSubstr("--max_blobs_per_request"));
  EXPECT_EQ(context_.memory.used(), 0);
  EXPECT_EQ(account_.blobs, 0);
}

TEST_F(CallTest, AnAbortedCallFinishesOnceAndLeavesTheQueue) {
  Call& call = Start(NewUnaryCall(&kProve, parts_));
  wire_.Send(call, Blobs(8).SerializeAsString());
  call.Abort(absl::CancelledError("first"));
  call.Abort(absl::CancelledError("second"));
  EXPECT_EQ(wire_.AwaitStatus(), absl::CancelledError("first"));
  EXPECT_EQ(scheduler_.waiting_cost(Priority::kNormal), 0);
}

TEST_F(CallTest, AStreamIsNotReadWhileItsWindowIsFull) {
  Call& call = Start(NewStreamCall(parts_));
  wire_.Send(call, JobOf(7, 8));
  runner_.Open();
  for (uint32_t index = 0; index < 8; ++index) {
    EXPECT_FALSE(wire_.reading());
    EXPECT_EQ(wire_.Receive<v1::StreamResponse>(call).result().commitment(), absl::StrCat(index));
  }
  wire_.Send(call, std::nullopt);
  EXPECT_TRUE(wire_.AwaitStatus().ok());
  EXPECT_THAT(account_.outcomes, IsEmpty());
}

TEST_F(CallTest, ABadJobIsAnsweredAndTheStreamGoesOnUntilADrain) {
  Call& call = Start(NewStreamCall(parts_));
  wire_.Send(call, JobOf(1, 9));
  EXPECT_TRUE(wire_.Receive<v1::StreamResponse>(call).has_job_error());
  EXPECT_THAT(account_.outcomes, ElementsAre(absl::StatusCode::kInvalidArgument));
  wire_.Send(call, JobOf(2, 1));
  call.Drain();
  runner_.Open();
  EXPECT_EQ(wire_.Receive<v1::StreamResponse>(call).id(), 2);
  EXPECT_TRUE(absl::IsUnavailable(wire_.AwaitStatus()));
}

using Health = grpc::health::v1::HealthCheckResponse;
constexpr std::string_view kCheck = "/grpc.health.v1.Health/Check";
constexpr std::string_view kWatch = "/grpc.health.v1.Health/Watch";

TEST_F(CallTest, AWatchHearsOfADrainEvenBehindAnUnreadAnswer) {
  Call& call = Start(NewHealthCall(kWatch, /*serving=*/true, wire_));
  wire_.Send(call, "");
  call.Drain();
  EXPECT_EQ(wire_.Receive<Health>(call).status(), Health::SERVING);
  EXPECT_EQ(wire_.Receive<Health>(call).status(), Health::NOT_SERVING);
  wire_.Send(call, "");
  EXPECT_TRUE(absl::IsInvalidArgument(wire_.AwaitStatus()));
}

TEST_F(CallTest, ACheckOfAnotherServiceIsNotFound) {
  wire_.Send(Start(NewHealthCall(kCheck, /*serving=*/true, wire_)), "\n\1x");
  EXPECT_TRUE(absl::IsNotFound(wire_.AwaitStatus()));
}

TEST_F(CallTest, ReflectionTakesOneSmallRequestAtATime) {
  Call& call =
      Start(NewReflectionCall("/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", wire_));
  wire_.Send(call, absl::StrCat("\x22\x12", kServiceName));
  EXPECT_FALSE(wire_.reading());
  EXPECT_THAT(wire_.Receive(call), HasSubstr("VerifyCellProofs"));
  wire_.Send(call, std::string(kMaxPublicRequestBytes + 1, 0));
  EXPECT_EQ(wire_.AwaitStatus(), PublicRequestTooLarge());
}

}  // namespace
}  // namespace fk20
