// The circuit breaker, between two backends that do as they are told.
#include "client/fallback.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <semaphore>

namespace fk20::client {
namespace {

using absl::StatusCode;

class Scripted final : public Backend {
 public:
  explicit Scripted(Origin origin) : origin_(origin) {}

  absl::StatusOr<Info> GetInfo(const CallOptions&) override { return Info(); }
  absl::Status CheckHealth(const CallOptions&) override { return absl::OkStatus(); }
  Result<BlobResult> Compute(std::span<const ProveItem>, Source, const CallOptions&) override {
    return Answer<BlobResult>();
  }
  Result<Opening> Open(std::span<const OpenItem>, const CallOptions&) override {
    ++openings;
    return Answer<Opening>();
  }
  Result<Verdict> VerifyCells(std::span<const CellBatch>, const CallOptions&) override {
    return Answer<Verdict>();
  }
  Result<Verdict> VerifyBlobs(std::span<const BlobClaim>, const CallOptions&) override {
    return Answer<Verdict>();
  }
  Result<Verdict> VerifyOpenings(std::span<const Opening>, const CallOptions&) override {
    return Answer<Verdict>();
  }

  std::atomic<StatusCode> failure = StatusCode::kOk;
  std::atomic<int> openings = 0;  // Probes are not among them.

 private:
  template <typename T>
  Result<T> Answer() const {
    if (const StatusCode code = failure; code != StatusCode::kOk)
      return absl::Status(code, "told to");
    return Reply<T>{.origin = origin_};
  }

  const Origin origin_;
};

class FallbackTest : public ::testing::Test {
 protected:
  Client Guarded(bool on_any_error) {
    const auto note = [this](const absl::Status& cause) {
      changes_.push_back(cause.code());
      if (cause.ok()) returned_.release();
    };
    return WithFallback(Client(service_), Client(local_), {on_any_error, note});
  }

  const std::shared_ptr<Scripted> service_ = std::make_shared<Scripted>(Origin::kService);
  const std::shared_ptr<Scripted> local_ = std::make_shared<Scripted>(Origin::kLocal);
  std::vector<StatusCode> changes_;
  std::binary_semaphore returned_{0};
};

TEST_F(FallbackTest, OnlyTheFirstCallWaitsForAHungServiceAndAProbeBringsTheRestBack) {
  const Client client = Guarded(false);
  for (int outage = 1; outage <= 2; ++outage) {
    service_->openings = 0;
    service_->failure = StatusCode::kDeadlineExceeded;
    for (int call = 0; call < 10; ++call) {
      const Reply<Opening> reply = client.Open({}).value();
      EXPECT_EQ(reply.origin, Origin::kLocal);
      EXPECT_TRUE(absl::IsDeadlineExceeded(reply.fallback_cause));
    }
    EXPECT_EQ(service_->openings, 1);

    service_->failure = StatusCode::kOk;
    returned_.acquire();
    EXPECT_EQ(client.Open({}).value().origin, Origin::kService);
  }
  EXPECT_THAT(changes_, ::testing::ElementsAre(StatusCode::kDeadlineExceeded, StatusCode::kOk,
                                               StatusCode::kDeadlineExceeded, StatusCode::kOk));
}

TEST_F(FallbackTest, ARefusalFallsBackOnlyIfThatWasAskedFor) {
  for (const StatusCode code : {StatusCode::kUnauthenticated, StatusCode::kFailedPrecondition,
                                StatusCode::kUnimplemented, StatusCode::kInvalidArgument}) {
    service_->failure = code;
    EXPECT_EQ(Guarded(false).Open({}).status().code(), code);
    EXPECT_EQ(Guarded(true).Open({}).value().fallback_cause.code(), code);
  }
}

TEST_F(FallbackTest, BadInputDoesNotSendLaterCallsAway) {
  const Client client = Guarded(true);
  service_->failure = local_->failure = StatusCode::kInvalidArgument;
  EXPECT_TRUE(absl::IsInvalidArgument(client.Open({}).status()));
  EXPECT_THAT(changes_, ::testing::IsEmpty());
}

}  // namespace
}  // namespace fk20::client
