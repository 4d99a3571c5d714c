#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

namespace fk20::cli {

// Runs tasks side by side, each on a thread, and hands their results to `consume` on one more
// thread, in the tasks' order. One thread adds them. The destructor waits for the last.
template <typename Result>
class Pipeline {
 public:
  // `capacity` bounds the weight of the tasks that are running or waiting to be consumed.
  Pipeline(size_t capacity, std::function<void(Result)> consume)
      : capacity_(capacity), consume_(std::move(consume)), consumer_([this] { Consume(); }) {}

  ~Pipeline() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

  // Blocks until there is room, or nothing else is in flight.
  template <typename Task>
  void Add(size_t weight, Task task) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return weight_ == 0 || weight_ + weight <= capacity_; });
    weight_ += weight;
    tasks_.emplace_back(weight, std::async(std::launch::async, std::move(task)));
    changed_.notify_all();
  }

 private:
  void Consume() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return closed_ || !tasks_.empty(); });
      if (tasks_.empty()) return;
      auto [weight, result] = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      consume_(result.get());
      lock.lock();
      weight_ -= weight;
      changed_.notify_all();
    }
  }

  const size_t capacity_;
  const std::function<void(Result)> consume_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::pair<size_t, std::future<Result>>> tasks_;  // Guarded by mutex_.
  size_t weight_ = 0;                                         // Guarded by mutex_.
  bool closed_ = false;                                       // Guarded by mutex_.
  std::jthread consumer_;                                     // Last, so that it is joined first.
};

}  // namespace fk20::cli
