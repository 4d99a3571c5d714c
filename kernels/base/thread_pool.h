#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "kernels/base/function_ref.h"
#include "kernels/base/thread.h"

namespace fk20 {

// Runs loops on many threads. Any thread may start one, even from within another. The caller works
// too, and the pool serves the newest loop first, so a short loop does not wait for a long one.
class ThreadPool {
 public:
  // `threads` counts the caller. 0 means one for each core that the process may use. The pool makes
  // do with as many as the system will start. A worker that runs out of work stays awake for
  // `linger`, which pays where short loops follow one another.
  explicit ThreadPool(int threads = 0, std::chrono::microseconds linger = {});
  ~ThreadPool();

  int threads() const { return static_cast<int>(workers_.size()) + 1; }

  // Calls body(i) for i < count, and returns when all are done. Waking a thread takes some tens of
  // microseconds: `grain` is how many calls are worth that. If a call throws, so does this, once
  // no other is running.
  template <typename Body>
  void ForEach(size_t count, Body body, size_t grain = 1) {
    ForRanges(count, grain, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) body(i);
    });
  }

  // Says that a short loop will start within a millisecond. One worker stays awake for it.
  void Expect();

 private:
  // All but the first three members are guarded by mutex_.
  struct Loop {
    FunctionRef<void(size_t, size_t)> body;
    size_t count, chunk;
    size_t next = 0;
    std::atomic<size_t> done = 0;  // It is also read without the lock.
    std::condition_variable finished;
    std::exception_ptr thrown;
    Loop* older = nullptr;
  };

  void ForRanges(size_t count, size_t grain, FunctionRef<void(size_t, size_t)> body);
  void RunChunk(Loop& loop, std::unique_lock<std::mutex>& lock);
  void Work();

  const std::chrono::microseconds linger_;
  std::mutex mutex_;
  std::condition_variable wake_;
  Loop* newest_ = nullptr;           // Of the loops with chunks left. Guarded by mutex_.
  bool stopping_ = false;            // Guarded by mutex_.
  bool wants_watcher_ = false;       // No worker has answered Expect yet. Guarded by mutex_.
  std::atomic<size_t> started_ = 0;  // Loops so far. Written under mutex_.
  size_t expected_after_ = 0;        // So many had started at Expect. Guarded by mutex_.
  std::vector<std::unique_ptr<Thread>> workers_;
};

}  // namespace fk20
