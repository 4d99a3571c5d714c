#include "kernels/base/thread_pool.h"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <fstream>

namespace fk20 {
namespace {

// A container may see every core of its host, and be allowed the time of a few.
int UsableCores() {
  cpu_set_t set;
  int cores = sched_getaffinity(0, sizeof(set), &set) == 0
                  ? CPU_COUNT(&set)
                  : static_cast<int>(std::thread::hardware_concurrency());
  long quota = 0, period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && quota > 0 && period > 0) {
    cores = static_cast<int>(std::min<long>(cores, (quota + period - 1) / period));
  }
  return std::max(cores, 1);
}

// The lock is only ever held for a moment, which is not worth a sleep.
void Relock(std::unique_lock<std::mutex>& lock) {
  for (int tries = 0; tries < 200; ++tries) {
    if (lock.try_lock()) return;
    __builtin_ia32_pause();
  }
  lock.lock();
}

// Lets go of the lock until `done` holds, or for so long. A thread that sleeps instead takes up to
// 0.2 ms to wake in a virtual machine.
void Spin(std::unique_lock<std::mutex>& lock, std::chrono::microseconds limit,
          absl::FunctionRef<bool()> done) {
  if (done()) return;
  lock.unlock();
  const auto until = std::chrono::steady_clock::now() + limit;
  while (!done() && std::chrono::steady_clock::now() < until) std::this_thread::yield();
  Relock(lock);
}

}  // namespace

ThreadPool::ThreadPool(int threads, std::chrono::microseconds linger) : linger_(linger) {
  if (threads <= 0) threads = UsableCores();
  for (int i = 1; i < threads; ++i) workers_.emplace_back([this] { Work(); });
}

ThreadPool::~ThreadPool() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  wake_.notify_all();
}

void ThreadPool::Expect() {
  const std::lock_guard lock(mutex_);
  wants_watcher_ = true;
  expected_after_ = started_;
  wake_.notify_one();
}

void ThreadPool::ForRanges(size_t count, size_t grain,
                           absl::FunctionRef<void(size_t, size_t)> body) {
  constexpr size_t kChunksPerThread = 16;
  Loop loop = {body, count, std::max(grain, count / (kChunksPerThread * threads()))};
  if (count <= loop.chunk || workers_.empty()) return body(0, count);
  std::unique_lock lock(mutex_);
  open_.push_back(&loop);
  ++started_;
  const size_t helpers = std::min(workers_.size(), (count - 1) / loop.chunk);
  lock.unlock();
  for (size_t i = 0; i < helpers; ++i) wake_.notify_one();
  Relock(lock);
  while (loop.next < count) RunChunk(loop, lock);
  const auto finished = [&] { return loop.done == count; };
  Spin(lock, std::chrono::microseconds(200), finished);
  loop.finished.wait(lock, finished);
}

void ThreadPool::RunChunk(Loop& loop, std::unique_lock<std::mutex>& lock) {
  const size_t begin = loop.next, end = std::min(begin + loop.chunk, loop.count);
  loop.next = end;
  if (end == loop.count) std::erase(open_, &loop);
  lock.unlock();
  loop.body(begin, end);
  Relock(lock);
  loop.done += end - begin;
  if (loop.done == loop.count) loop.finished.notify_one();
}

void ThreadPool::Work() {
  std::unique_lock lock(mutex_);
  const auto await_loop_after = [&](size_t loops, std::chrono::microseconds limit) {
    Spin(lock, limit, [&] { return started_ != loops; });
  };
  while (true) {
    wake_.wait(lock, [&] { return stopping_ || wants_watcher_ || !open_.empty(); });
    if (stopping_) return;
    if (!open_.empty()) {
      RunChunk(*open_.back(), lock);
      if (open_.empty() && linger_.count() > 0) await_loop_after(started_, linger_);
    } else {
      wants_watcher_ = false;
      await_loop_after(expected_after_, std::chrono::milliseconds(1));
    }
  }
}

}  // namespace fk20
