#include "kernels/base/thread_pool.h"

#include <algorithm>
#include <chrono>
#include <new>
#include <utility>

namespace fk20 {
namespace {

// The lock is only ever held for a moment, which is not worth a sleep.
void Relock(std::unique_lock<std::mutex>& lock) {
  for (int tries = 0; tries < 200; ++tries) {
    if (lock.try_lock()) return;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }
  lock.lock();
}

// Lets go of the lock until `done` holds, or for so long. A thread that sleeps instead takes up to
// 0.2 ms to wake in a virtual machine.
void Spin(std::unique_lock<std::mutex>& lock, std::chrono::microseconds limit,
          FunctionRef<bool()> done) {
  if (done()) return;
  lock.unlock();
  const auto until = std::chrono::steady_clock::now() + limit;
  while (!done() && std::chrono::steady_clock::now() < until) std::this_thread::yield();
  Relock(lock);
}

}  // namespace

ThreadPool::ThreadPool(int threads, std::chrono::microseconds linger) : linger_(linger) {
  if (threads <= 0) threads = UsableCores();
  workers_.reserve(threads - 1);
  try {
    while (this->threads() < threads) {
      std::unique_ptr<Thread> worker = Thread::TryStart([this] { Work(); });
      if (worker == nullptr) return;
      workers_.push_back(std::move(worker));
    }
  } catch (const std::bad_alloc&) {  // Those that have started will do.
  }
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

void ThreadPool::ForRanges(size_t count, size_t grain, FunctionRef<void(size_t, size_t)> body) {
  constexpr size_t kChunksPerThread = 16;
  Loop loop = {body, count, std::max(grain, count / (kChunksPerThread * threads()))};
  if (count <= loop.chunk || workers_.empty()) return body(0, count);
  std::unique_lock lock(mutex_);
  loop.older = std::exchange(newest_, &loop);
  ++started_;
  const size_t helpers = std::min(workers_.size(), (count - 1) / loop.chunk);
  lock.unlock();
  for (size_t i = 0; i < helpers; ++i) wake_.notify_one();
  Relock(lock);
  while (loop.next < count) RunChunk(loop, lock);
  const auto finished = [&] { return loop.done == count; };
  Spin(lock, std::chrono::microseconds(200), finished);
  loop.finished.wait(lock, finished);
  if (loop.thrown) std::rethrow_exception(loop.thrown);
}

void ThreadPool::RunChunk(Loop& loop, std::unique_lock<std::mutex>& lock) {
  const size_t begin = loop.next, end = std::min(begin + loop.chunk, loop.count);
  loop.next = end;
  if (end == loop.count) {
    Loop** link = &newest_;
    while (*link != &loop) link = &(*link)->older;
    *link = loop.older;
  }
  const bool wanted = !loop.thrown;
  lock.unlock();
  std::exception_ptr thrown;
  try {
    if (wanted) loop.body(begin, end);
  } catch (const std::exception&) {
    thrown = std::current_exception();
  }
  Relock(lock);
  if (thrown) loop.thrown = std::move(thrown);
  loop.done += end - begin;
  if (loop.done == loop.count) loop.finished.notify_one();
}

void ThreadPool::Work() {
  std::unique_lock lock(mutex_);
  const auto await_loop_after = [&](size_t loops, std::chrono::microseconds limit) {
    Spin(lock, limit, [&] { return started_ != loops; });
  };
  while (true) {
    wake_.wait(lock, [&] { return stopping_ || wants_watcher_ || newest_ != nullptr; });
    if (stopping_) return;
    if (newest_ != nullptr) {
      RunChunk(*newest_, lock);
      if (newest_ == nullptr && linger_.count() > 0) await_loop_after(started_, linger_);
    } else {
      wants_watcher_ = false;
      await_loop_after(expected_after_, std::chrono::milliseconds(1));
    }
  }
}

}  // namespace fk20
