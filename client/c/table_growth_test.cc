#include "client/c/table_growth.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>

namespace fk20::library {
namespace {

using std::chrono::minutes;

TEST(TableGrowthTest, OnlySteadyUseBuildsAndAFailureWaitsForAsMuchAgain) {
  int builds = 0;
  TableGrowth growth(/*may_start_thread=*/false, [&] { ++builds; });
  auto now = TableGrowth::Clock::now();
  for (int i = 0; i < 5; ++i) growth.Count(3, true, now += minutes(11));
  EXPECT_EQ(builds, 0);
  growth.Count(1, true, now += minutes(9));
  EXPECT_EQ(builds, 1);
  growth.Count(3, true, now);
  EXPECT_EQ(builds, 1);
  growth.Count(1, true, now);
  EXPECT_EQ(builds, 2);
}

TEST(TableGrowthTest, WithNoThreadItIsLeftToACallerWhoCanWait) {
  int builds = 0;
  TableGrowth growth(/*may_start_thread=*/false, [&] { ++builds; });
  growth.Count(72, /*can_wait=*/false);
  EXPECT_EQ(builds, 0);
  growth.Count(1, /*can_wait=*/true);
  EXPECT_EQ(builds, 1);
}

TEST(TableGrowthTest, NoCallerWaitsForTheThreadOrStartsASecond) {
  std::atomic<int> builds = 0;
  std::latch released(1);
  {
    TableGrowth growth(/*may_start_thread=*/true, [&] {
      released.wait();
      ++builds;
    });
    for (int i = 0; i < 20; ++i) growth.Count(1, /*can_wait=*/true);
    released.count_down();
  }
  EXPECT_EQ(builds, 1);
}

}  // namespace
}  // namespace fk20::library
