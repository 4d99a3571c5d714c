#include "server/scheduler/scheduler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <map>
#include <random>
#include <string>
#include <utility>

namespace fk20 {
namespace {

using ::testing::ElementsAre;

constexpr size_t kCapacity = 8;

struct FakeJob final : Job {
  FakeJob(char name, Spec spec)
      : Job(std::move(spec)), name(name), runs(this->spec().costs.size()) {}

  void Abort(const absl::Status& reason) override { aborted = reason.code(); }

  const char name;
  std::vector<std::atomic<int>> runs;  // How often each item was delivered.
  std::atomic<absl::StatusCode> aborted = absl::StatusCode::kOk;
};

// Holds each batch until the test finishes it. A batch is known by its items' names, as in "aab",
// with a "!" in front on the urgent lane. A job named "f" turns out to cost more.
class FakeRunner final : public Runner {
 public:
  explicit FakeRunner(int concurrency = 1) : concurrency_(concurrency) {}

  int concurrency() const override { return concurrency_; }
  size_t Capacity(BatchKey) const override { return kCapacity; }

  absl::StatusOr<Delivery> Run(const Batch& batch, Urgency urgency) override {
    std::string name = urgency == Urgency::kUrgent ? "!" : "";
    for (const Slice& slice : batch) {
      name.append(slice.end - slice.begin, static_cast<FakeJob&>(*slice.job).name);
    }
    std::unique_lock lock(mutex_);
    const size_t number = started_.size();
    started_.push_back(name);
    changed_.notify_all();
    changed_.wait(lock, [&] { return free_running_ || outcomes_.contains(number); });
    if (!outcomes_[number].ok()) return outcomes_[number];
    std::vector<size_t> surcharges;
    for (const Slice& slice : batch)
      surcharges.push_back(static_cast<FakeJob&>(*slice.job).name == 'f' ? 20 : 0);
    return Delivery{surcharges, [this](const Batch& done) {
                      for (const Slice& slice : done) {
                        for (size_t i = slice.begin; i < slice.end; ++i)
                          ++static_cast<FakeJob&>(*slice.job).runs[i];
                      }
                      return after_delivery();
                    }};
  }

  // Waits for the batch with this number to start.
  std::string Started(size_t number) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return started_.size() > number; });
    return started_[number];
  }

  std::string Finish(size_t number, const absl::Status& outcome = absl::OkStatus()) {
    std::string name = Started(number);
    const std::lock_guard lock(mutex_);
    outcomes_[number] = outcome;
    changed_.notify_all();
    return name;
  }

  std::vector<std::string> FinishEach(size_t first, size_t count) {
    std::vector<std::string> names;
    while (names.size() < count) names.push_back(Finish(first + names.size()));
    return names;
  }

  void RunFreely() {
    const std::lock_guard lock(mutex_);
    free_running_ = true;
    changed_.notify_all();
  }

  std::function<absl::Status()> after_delivery = absl::OkStatus;

 private:
  const int concurrency_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::string> started_;
  std::map<size_t, absl::Status> outcomes_;
  bool free_running_ = false;
};

void WaitUntil(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::yield();
}

class SchedulerTest : public testing::Test {
 protected:
  SchedulerTest() { Start({&runner_}); }

  ~SchedulerTest() override {
    runner_.RunFreely();
    wide_runner_.RunFreely();
  }

  void Start(std::vector<Runner*> runners, absl::Duration gather_time = absl::ZeroDuration()) {
    scheduler_.emplace(runners, Scheduler::Options{.max_waiting_cost = 100,
                                                   .batch_timeout = absl::Seconds(10),
                                                   .gather_time = gather_time,
                                                   .now = [this] { return Now(); }});
  }

  absl::Time Now() const { return absl::FromUnixSeconds(seconds_); }

  static std::shared_ptr<FakeJob> NewJob(char name, size_t items, Job::Spec spec = {}) {
    spec.costs.resize(items, 1);
    return std::make_shared<FakeJob>(name, std::move(spec));
  }

  std::shared_ptr<FakeJob> Submit(char name, size_t items, Job::Spec spec = {}) {
    auto job = NewJob(name, items, std::move(spec));
    EXPECT_EQ(scheduler_->Submit(job), absl::OkStatus());
    return job;
  }

  // Fills the normal lane with batch 0.
  std::shared_ptr<FakeJob> Occupy() {
    auto job = Submit('x', 1);
    runner_.Started(0);
    return job;
  }

  std::atomic<int64_t> seconds_ = 0;
  FakeRunner runner_;
  FakeRunner wide_runner_{2};
  std::optional<Scheduler> scheduler_;
};

TEST_F(SchedulerTest, LoneItemStartsWithoutTimePassing) {
  const auto job = Submit('a', 1);
  EXPECT_EQ(runner_.Finish(0), "a");
  WaitUntil([&] { return job->runs[0] == 1; });
}

TEST_F(SchedulerTest, RequestAtAnIdleServerIsNotShattered) {
  Start({&wide_runner_});
  Submit('a', kCapacity);
  EXPECT_EQ(wide_runner_.Started(0), "aaaaaaaa");
}

TEST_F(SchedulerTest, TheLastFreeLaneGathersABurstUnlessItHasAFullBatch) {
  Start({&wide_runner_}, /*gather_time=*/absl::Milliseconds(1));
  Submit('a', 1);
  EXPECT_EQ(wide_runner_.Started(0), "a");
  Submit('b', 1);
  Submit('u', 1, {Priority::kUrgent});
  EXPECT_EQ(wide_runner_.Finish(1), "!u");
  Submit('c', 1);
  ++seconds_;
  EXPECT_EQ(wide_runner_.Started(2), "bc");

  wide_runner_.Finish(0);
  Submit('d', kCapacity);
  EXPECT_EQ(wide_runner_.Started(3), "dddddddd");
}

TEST_F(SchedulerTest, OnlyJobsOfOneKeyShareABatch) {
  Occupy();
  Submit('a', 1);
  Submit('b', 1, {.key = {.step = 1}});
  Submit('c', 1, {.key = {.cell_size = 16}});
  Submit('d', 2);
  EXPECT_THAT(runner_.FinishEach(0, 4), ElementsAre("x", "add", "b", "c"));
}

TEST_F(SchedulerTest, LargeJobDoesNotHoldUpSmallOnes) {
  Occupy();
  Submit('a', 20);
  Submit('b', 1);
  Submit('c', 2);
  Submit('d', 1, {.key = {.step = 1}});
  EXPECT_THAT(runner_.FinishEach(0, 5), ElementsAre("x", "aabccaaa", "d", "aaaaaaaa", "aaaaaaa"));
}

TEST_F(SchedulerTest, BatchIsBoundedByCostAndAnOversizedItemRunsAlone) {
  Submit('a', 5, {.costs = {5, 3, 1, 20, 1}});
  EXPECT_THAT(runner_.FinishEach(0, 4), ElementsAre("aa", "a", "a", "a"));
}

TEST_F(SchedulerTest, UrgentWorkRunsBesideABusyDeviceAndIsNeverToppedUp) {
  Occupy();
  Submit('b', 3, {Priority::kBulk});
  Submit('n', 3);
  Submit('u', 1, {Priority::kUrgent});
  EXPECT_EQ(runner_.Started(1), "!u");
  runner_.Finish(0);
  EXPECT_THAT(runner_.FinishEach(2, 2), ElementsAre("nnn", "bbb"));
}

TEST_F(SchedulerTest, OnlyAFullBatchOfUrgentWorkTakesANormalLane) {
  Occupy();
  Submit('u', 1, {Priority::kUrgent});
  runner_.Started(1);
  Submit('n', 1);
  Submit('v', kCapacity + 1, {Priority::kUrgent});
  runner_.Finish(0);
  EXPECT_THAT(runner_.FinishEach(2, 2), ElementsAre("vvvvvvvv", "n"));
  runner_.Finish(1);
  EXPECT_EQ(runner_.Started(4), "!v");
}

TEST_F(SchedulerTest, BulkWorkIsNeverStarved) {
  Occupy();
  Submit('b', 9, {Priority::kBulk});
  Submit('n', 11 * kCapacity);
  std::string order;
  for (const std::string& batch : runner_.FinishEach(0, 14)) order += batch.front();
  EXPECT_EQ(order, "xnnnnnnnbnnnnb");
}

TEST_F(SchedulerTest, FullQueueShedsLowerPrioritiesFirst) {
  Occupy();
  Submit('b', 60, {Priority::kBulk});
  Submit('n', 40);
  EXPECT_TRUE(absl::IsResourceExhausted(scheduler_->Submit(NewJob('c', 1, {Priority::kBulk}))));
  Submit('o', 60);
  EXPECT_TRUE(absl::IsResourceExhausted(scheduler_->Submit(NewJob('p', 1))));
  Submit('u', 100, {Priority::kUrgent});
}

TEST_F(SchedulerTest, ManyJobsAndConnectionsWinACallerNoLargerShare) {
  Occupy();
  for (uint64_t connection = 1; connection <= 8; ++connection)
    Submit('a', 2, {.sender = {1, connection}});
  Submit('b', 8, {.sender = {2, 9}});
  EXPECT_THAT(runner_.FinishEach(0, 4), ElementsAre("x", "aabbaabb", "aabbaabb", "aaaaaaaa"));
}

TEST_F(SchedulerTest, ACallersConnectionsTakeTurns) {
  Occupy();
  for (int job = 0; job < 9; ++job) Submit('a', 1, {.sender = {1, 1}});
  Submit('b', 1, {.sender = {1, 2}});
  EXPECT_THAT(runner_.FinishEach(0, 2), ElementsAre("x", "abaaaaaa"));
}

TEST_F(SchedulerTest, ASurchargePutsItsCallerBack) {
  Occupy();
  Submit('f', 12, {.sender = {1, 1}});
  Submit('b', 20, {.sender = {2, 2}});
  EXPECT_THAT(runner_.FinishEach(0, 5),
              ElementsAre("x", "ffbbffbb", "bbbbbbbb", "bbbbbbbb", "ffffffff"));
}

TEST_F(SchedulerTest, AKeyMayBoundTheItemsOfABatch) {
  Submit('a', 5, {.key = {.most_items = 3}});
  EXPECT_THAT(runner_.FinishEach(0, 2), ElementsAre("aaa", "aa"));
}

TEST_F(SchedulerTest, AFullQueueHasRoomForModestCallersOnly) {
  Occupy();
  const auto fits = [&](size_t items, Sender sender) {
    return scheduler_->Submit(NewJob('a', items, {.sender = sender})).ok();
  };
  EXPECT_TRUE(fits(100, {1, 1}));
  EXPECT_FALSE(fits(1, {1, 1}));
  uint64_t connection = 2;
  while (fits(1, {1, connection})) ++connection;
  EXPECT_EQ(scheduler_->waiting_cost(Priority::kNormal), 107);
  EXPECT_FALSE(fits(7, {2, 100}));
  EXPECT_TRUE(fits(6, {2, 100}));
}

TEST_F(SchedulerTest, CancelledJobLosesItsWaitingItemsAndFreesTheQueue) {
  const auto job = Submit('a', 20);
  runner_.Started(0);
  scheduler_->Cancel(*job);
  EXPECT_EQ(scheduler_->waiting_cost(Priority::kNormal), 0);
  Submit('b', 1);
  EXPECT_THAT(runner_.FinishEach(0, 2), ElementsAre("aaaaaaaa", "b"));
}

TEST_F(SchedulerTest, ExpiredItemsNeverReachTheDevice) {
  const auto job = Submit('a', 20, {.deadline = Now() + absl::Seconds(5)});
  runner_.Started(0);
  Submit('b', 1, {.deadline = Now() + absl::Seconds(7)});
  seconds_ = 6;
  EXPECT_THAT(runner_.FinishEach(0, 2), ElementsAre("aaaaaaaa", "b"));
  WaitUntil([&] { return job->aborted == absl::StatusCode::kDeadlineExceeded; });
}

TEST_F(SchedulerTest, TickAbortsExpiredJobsWhileTheDeviceIsBusy) {
  Occupy();
  const auto job = Submit('a', 1, {.deadline = Now() + absl::Seconds(5)});
  seconds_ = 5;
  scheduler_->Tick();
  WaitUntil([&] { return job->aborted == absl::StatusCode::kDeadlineExceeded; });
}

TEST_F(SchedulerTest, DeviceErrorAbortsEveryJobAndRefusesLaterOnes) {
  const auto running = Occupy();
  const auto waiting = Submit('a', 1);
  runner_.Finish(0, absl::UnavailableError("broken"));
  for (const auto& job : {running, waiting}) {
    WaitUntil([&] { return job->aborted == absl::StatusCode::kUnavailable; });
    EXPECT_EQ(job->runs[0], 0);
  }
  EXPECT_EQ(scheduler_->Submit(NewJob('b', 1)), absl::UnavailableError("broken"));
}

TEST_F(SchedulerTest, HungBatchAbortsItsJobsWithoutReturning) {
  const auto job = Occupy();
  seconds_ = 10;
  scheduler_->Tick();
  EXPECT_TRUE(scheduler_->status().ok());
  seconds_ = 11;
  scheduler_->Tick();
  EXPECT_TRUE(absl::IsUnavailable(scheduler_->status()));
  EXPECT_EQ(job->aborted, absl::StatusCode::kUnavailable);
}

TEST_F(SchedulerTest, SlowDeliveryDoesNotHoldTheLaneAndItsErrorStops) {
  std::promise<absl::Status> outcome;
  runner_.after_delivery = [future = outcome.get_future().share()] { return future.get(); };
  Submit('a', kCapacity + 1);
  runner_.Finish(0);
  EXPECT_EQ(runner_.Started(1), "a");
  outcome.set_value(absl::UnavailableError("false proof"));
  WaitUntil([&] { return !scheduler_->status().ok(); });
}

TEST_F(SchedulerTest, EveryLaneOfEveryDeviceIsKeptBusy) {
  Start({&wide_runner_, &runner_});
  Submit('a', 3 * kCapacity + 5);
  wide_runner_.Started(1);
  runner_.Started(0);
  EXPECT_EQ(scheduler_->waiting_cost(Priority::kNormal), 5);
}

TEST_F(SchedulerTest, EachItemIsDeliveredOnceUnderContention) {
  Start({&wide_runner_, &runner_});
  runner_.RunFreely();
  wide_runner_.RunFreely();
  std::vector<std::shared_ptr<FakeJob>> jobs(2000);
  const auto submit_every_fourth = [&](size_t first) {
    std::minstd_rand random(first + 1);
    for (size_t i = first; i < jobs.size(); i += 4) {
      const bool cancel = random() % 5 == 0;
      jobs[i] = NewJob(cancel ? 'c' : 'a', 1 + random() % 20,
                       {kPriorities[random() % 3], {.step = static_cast<uint32_t>(random() % 3)}});
      WaitUntil([&] { return scheduler_->Submit(jobs[i]).ok(); });
      if (cancel) scheduler_->Cancel(*jobs[i]);
      scheduler_->Tick();
    }
  };
  std::vector<std::jthread> callers;
  for (size_t first = 0; first < 4; ++first) callers.emplace_back(submit_every_fourth, first);
  callers.clear();

  for (const auto& job : jobs) {
    for (const auto& runs : job->runs) WaitUntil([&] { return job->name == 'c' || runs > 0; });
  }
  scheduler_.reset();
  for (const auto& job : jobs) {
    for (const auto& runs : job->runs) ASSERT_LE(runs, 1);
  }
}

}  // namespace
}  // namespace fk20
