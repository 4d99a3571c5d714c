#include "kernels/device/thread_pool.h"

#include <sched.h>

#include <algorithm>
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

}  // namespace

ThreadPool::ThreadPool(int threads) {
  if (threads <= 0) threads = UsableCores();
  for (int i = 1; i < threads; ++i) workers_.emplace_back([this] { Work(); });
}

ThreadPool::~ThreadPool() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  wake_.notify_all();
}

void ThreadPool::ForRanges(size_t count, size_t grain,
                           absl::FunctionRef<void(size_t, size_t)> body) {
  constexpr size_t kChunksPerThread = 16;
  Loop loop = {body, count, std::max(grain, count / (kChunksPerThread * threads()))};
  if (count <= loop.chunk || workers_.empty()) return body(0, count);
  std::unique_lock lock(mutex_);
  open_.push_back(&loop);
  const size_t helpers = std::min(workers_.size(), (count - 1) / loop.chunk);
  lock.unlock();
  for (size_t i = 0; i < helpers; ++i) wake_.notify_one();
  lock.lock();
  while (loop.next < count) RunChunk(loop, lock);
  loop.finished.wait(lock, [&] { return loop.done == count; });
}

void ThreadPool::RunChunk(Loop& loop, std::unique_lock<std::mutex>& lock) {
  const size_t begin = loop.next, end = std::min(begin + loop.chunk, loop.count);
  loop.next = end;
  if (end == loop.count) std::erase(open_, &loop);
  lock.unlock();
  loop.body(begin, end);
  lock.lock();
  loop.done += end - begin;
  if (loop.done == loop.count) loop.finished.notify_one();
}

void ThreadPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [&] { return stopping_ || !open_.empty(); });
    if (stopping_) return;
    RunChunk(*open_.back(), lock);
  }
}

}  // namespace fk20
