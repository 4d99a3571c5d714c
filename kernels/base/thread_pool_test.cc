#include "kernels/base/thread_pool.h"

#include <gtest/gtest.h>

#include <latch>
#include <thread>
#include <vector>

namespace fk20 {
namespace {

TEST(ThreadPoolTest, CallsEachIndexOnceFromNestedAndConcurrentLoops) {
  constexpr size_t kCallers = 3, kOuter = 20, kInner = 333;
  ThreadPool pool(4);
  std::vector<int> calls(kCallers * kOuter * kInner);
  {
    std::vector<std::jthread> callers;
    for (size_t caller = 0; caller < kCallers; ++caller) {
      callers.emplace_back([&, caller] {
        pool.ForEach(kOuter, [&](size_t outer) {
          pool.ForEach(kInner, [&](size_t i) { ++calls[(caller * kOuter + outer) * kInner + i]; });
        });
      });
    }
  }
  EXPECT_EQ(calls, std::vector<int>(calls.size(), 1));
}

TEST(ThreadPoolTest, ALoopFinishesWhileEveryWorkerIsStuckInAnother) {
  ThreadPool pool(3);
  std::latch all_in(3), release(1);
  const std::jthread stuck([&] {
    pool.ForEach(3, [&](size_t) {
      all_in.count_down();
      release.wait();
    });
  });
  all_in.wait();
  size_t sum = 0;
  pool.ForEach(100, [&](size_t i) { sum += i; });
  release.count_down();
  EXPECT_EQ(sum, 4950);
}

TEST(ThreadPoolTest, EveryWorkerJoinsALoopThatWasExpected) {
  ThreadPool pool(3);
  for (int round = 0; round < 100; ++round) {
    pool.Expect();
    std::latch all_in(3);
    std::atomic<int> calls = 0;
    pool.ForEach(3, [&](size_t) {
      all_in.arrive_and_wait();
      ++calls;
    });
    ASSERT_EQ(calls, 3);
  }
  pool.Expect();  // This one never comes.
}

}  // namespace
}  // namespace fk20
