#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <latch>
#include <random>
#include <thread>

#include "server/rpc/budget.h"
#include "server/rpc/connections.h"
#include "server/rpc/memory_guard.h"
#include "server/rpc/port_shares.h"

namespace fk20 {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr Sender kAlice{1, 1}, kBob{2, 2};

TEST(BudgetTest, ShedsTheLowerPrioritiesFirstAndKeepsAReserveForOthers) {
  Budget budget(64, "full", "--flag=64");
  auto bulk = budget.Acquire(kAlice, 48, Priority::kBulk);
  EXPECT_EQ(budget.Acquire(kAlice, 1, Priority::kBulk).status(),
            absl::ResourceExhaustedError("full (--flag=64)"));
  const auto normal = budget.Acquire(kAlice, 8, Priority::kNormal);
  EXPECT_FALSE(budget.Acquire(kAlice, 1, Priority::kNormal).ok());
  const auto urgent = budget.Acquire(kAlice, 8, Priority::kUrgent);
  EXPECT_EQ(budget.used(), 64);
  EXPECT_FALSE(budget.Acquire(kAlice, 1, Priority::kUrgent).ok());
  EXPECT_TRUE(budget.Acquire(kBob, 4, Priority::kUrgent).ok());
  EXPECT_FALSE(budget.Acquire(kBob, 16, Priority::kUrgent).ok());
  bulk->reset();
  EXPECT_EQ(budget.used(), 16);
}

TEST(BudgetTest, WhatCouldNeverFitIsNotWorthARetry) {
  Budget budget(64, "full", "--flag=64");
  const absl::Status status = budget.Acquire(kAlice, 49, Priority::kBulk).status();
  EXPECT_TRUE(absl::IsInvalidArgument(status));
  EXPECT_THAT(status.message(), HasSubstr("at most 48 (--flag=64)"));
}

class ConnectionsTest : public ::testing::Test {
 protected:
  // Returns its place in `all_`.
  size_t Add(std::string host, std::optional<uint64_t> caller = std::nullopt) {
    const size_t place = all_.size();
    all_.push_back(connections_.Add(std::move(host), [this, place] { closed_.push_back(place); }));
    if (caller) connections_.Identify(*all_.back(), *caller);
    return place;
  }

  static constexpr size_t kAllowance = kMiB;
  Connections connections_{4, 1, kAllowance};
  std::vector<std::shared_ptr<Connection>> all_;
  std::vector<size_t> closed_;
};

TEST_F(ConnectionsTest, TheAddressWithMostLosesItsQuietest) {
  for (const char* host : {"a", "b", "b", "b"}) Add(host);
  all_[1]->OnRead(1);
  Add("c");
  EXPECT_THAT(closed_, ElementsAre(2));
  EXPECT_EQ(connections_.Find(all_[2]->id()), nullptr);
  EXPECT_EQ(connections_.Find(all_[3]->id()), all_[3]);
}

TEST_F(ConnectionsTest, StrangersCostACallerNothingButAnotherCallerDoes) {
  for (int i = 0; i < 4; ++i) Add("a", kAlice.caller);
  for (int i = 0; i < 3; ++i) Add("a");
  EXPECT_THAT(closed_, ElementsAre(4, 5));
  Add("a", kBob.caller);
  EXPECT_THAT(closed_, ElementsAre(4, 5, 6, 0));
}

TEST_F(ConnectionsTest, NoOrderOfEventsPassesTheLimit) {
  std::mt19937 random(4844);
  for (int step = 0; step < 1000; ++step) {
    Connection& some = *all_[Add(std::to_string(random() % 3)) * (random() % 101) / 100];
    random() % 4 ? connections_.Identify(some, random() % 3) : some.Close();
    ASSERT_LE(all_.size() - closed_.size(), 5);
  }
}

TEST_F(ConnectionsTest, AStrangerIsReadFromOnlySoFast) {
  Connection& connection = *all_[Add("a")];
  int reads = 0;
  const auto flood = [&] {
    connection.OnRead(Connection::kStrangerBytesPerTick);
    connection.WhenMayRead([&] { ++reads; });
  };
  flood();
  EXPECT_EQ(reads, 0);
  connections_.Tick();
  flood();
  EXPECT_EQ(reads, 1);
  connections_.Identify(connection, kAlice.caller);
  flood();
  EXPECT_EQ(reads, 3);
}

TEST_F(ConnectionsTest, AStrangerPaysForEachCallAndCannotSaveUp) {
  Connection& connection = *all_[Add("a")];
  for (int idle = 0; idle < 10; ++idle) connections_.Tick();
  constexpr size_t kCalls = Connection::kStrangerBytesPerTick / Connection::kBytesPerStrangerCall;
  for (size_t i = 0; i < 3 * kCalls; ++i) connection.OnCall();
  int ticks = 0;
  for (; !connection.MayRead(); ++ticks) connections_.Tick();
  EXPECT_EQ(ticks, 3);
}

TEST_F(ConnectionsTest, CallersTogetherCannotOutrunTheGuard) {
  Connection &alice = *all_[Add("a", kAlice.caller)], &bob = *all_[Add("b", kBob.caller)];
  std::latch looking(1), looked(1), resumed(1);
  std::once_flag first;
  const std::jthread guard([&](const std::stop_token& stop) {
    connections_.Watch(stop, std::chrono::hours(1), [&] {
      std::call_once(first, [&] {
        looking.count_down();
        looked.wait();
      });
    });
  });
  alice.OnRead(kAllowance / 2);
  looking.wait();
  EXPECT_TRUE(bob.MayRead());
  bob.OnRead(kAllowance / 2);
  connections_.Tick();
  EXPECT_FALSE(alice.MayRead() || bob.MayRead());
  alice.WhenMayRead([&] { resumed.count_down(); });
  looked.count_down();
  resumed.wait();
}

TEST_F(ConnectionsTest, ClosingEndsAWaitToRead) {
  Connection& connection = *all_[Add("a")];
  bool woke = false;
  connection.OnRead(Connection::kStrangerBytesPerTick);
  connection.WhenMayRead([&] { woke = true; });
  connection.Close();
  EXPECT_TRUE(woke);
}

TEST_F(ConnectionsTest, WhoeverLeavesMostRefusalsUnreadIsClosed) {
  all_[Add("a")]->refused_calls = 1;
  all_[Add("a")]->refused_calls = Connections::kMostRefusedCalls - 1;
  connections_.Tick();
  EXPECT_THAT(closed_, IsEmpty());
  ++all_[0]->refused_calls;
  connections_.Tick();
  EXPECT_THAT(closed_, ElementsAre(1));
}

class MemoryGuardTest : public ::testing::Test {
 protected:
  // A call on a connection of its own, which has sent this much of a request.
  void Upload(const Caller& caller, size_t bytes) {
    Connection& connection = connections_.emplace_back(0, "", [] {}, std::make_shared<Intake>());
    connection.OnRead(bytes);
    calls_.push_back({&caller, &connection, absl::FromUnixSeconds(std::ssize(calls_)), true, 0});
  }

  const Limits limits_{.max_buffer_mib = 256};
  const size_t largest_ = limits_.MaxRequestBytes();
  size_t resident_ = 100 * kMiB;
  MemoryGuard guard_{limits_, 50 * kMiB, [this] { return resident_; }};
  const Caller alice_{.sender = kAlice}, bob_{.sender = kBob};
  std::deque<Connection> connections_;
  std::vector<MemoryGuard::OpenCall> calls_;
};

TEST_F(MemoryGuardTest, TheEnginesMemoryIsNoGrowth) {
  resident_ += 50 * kMiB + limits_.MostHeldBytes();
  EXPECT_FALSE(guard_.Measure());
  ++resident_;
  EXPECT_TRUE(guard_.Measure());
}

TEST_F(MemoryGuardTest, EndsTheNewestCallsOfWhoeverSendsMostAndNoMore) {
  for (int i = 0; i < 3; ++i) Upload(alice_, largest_ / 2);
  Upload(bob_, largest_);
  const size_t budgeted = limits_.MostHeldBytes() - 2 * largest_ - 1024;
  EXPECT_THAT(guard_.ChooseVictims(calls_, budgeted), ElementsAre(2));
  EXPECT_THAT(guard_.ChooseVictims(calls_, budgeted), IsEmpty());
}

TEST_F(MemoryGuardTest, RequestsThatHaveArrivedOrBeenThrownAwayAreNotHeld) {
  Upload(alice_, largest_);
  connections_[0].Settle(largest_);
  Upload(bob_, 100 * largest_);
  EXPECT_THAT(guard_.ChooseVictims(calls_, limits_.MostHeldBytes() - largest_), IsEmpty());
}

TEST_F(MemoryGuardTest, GrowthThatNothingExplainsIsPutDownToTheCallsThatAreReceiving) {
  Upload(alice_, 0);
  Upload(bob_, 0);
  calls_[1].receiving = false;
  resident_ += limits_.MemoryBound();
  EXPECT_TRUE(guard_.Measure());
  EXPECT_THAT(guard_.ChooseVictims(calls_, 0), ElementsAre(0));
}

TEST(PortSharesTest, AllPortsTogetherFitTheDescriptors) {
  const Config config{.health_listen = Address(), .metrics_listen = Address()};
  for (size_t descriptors = 128; descriptors < 4096; ++descriptors) {
    const auto [connections, reserve, health, threads] = PortShares::Fit(config, descriptors);
    ASSERT_LE(connections + reserve + health + threads + threads / 4 + PortShares::kOwnDescriptors,
              descriptors);
    ASSERT_GT(reserve, 0);
  }
  EXPECT_EQ(PortShares::Fit(config, 2048).connections, config.limits.max_connections);
}

}  // namespace
}  // namespace fk20
