// Gathers the items of many calls into batches, and keeps every runner busy with them.
#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "kernels/engine.h"
#include "server/scheduler/fair_queue.h"
#include "server/scheduler/job.h"

namespace fk20 {

// What runs batches. Its methods are called from several threads at once.
class Runner {
 public:
  struct Delivery {
    // None, or for each slice what it turned out to cost on top of its items' costs.
    std::vector<size_t> surcharges;
    // Hands the results to their jobs, while the runner works on the next batch.
    absl::AnyInvocable<absl::Status(const Batch&)> send;
  };

  virtual ~Runner() = default;

  // How many normal batches keep the runner busy. One urgent batch runs beside them.
  virtual int concurrency() const = 0;

  // The most that a batch may cost. Called under the scheduler's lock.
  virtual size_t Capacity(BatchKey key) const = 0;

  // Blocks until the results are ready. An error, here or from the delivery, stops the scheduler.
  virtual absl::StatusOr<Delivery> Run(const Batch& batch, Urgency urgency) = 0;
};

// A clock that never jumps. Only differences between its readings mean anything.
absl::Time SteadyNow();

// Each runner has `concurrency` normal lanes and one urgent lane. A free lane takes what is waiting
// at once, with the one exception of `gather_time`. A batch holds one priority.
//
// Any thread may call any method.
class Scheduler {
 public:
  // A priority that has waited through this many batches of higher ones gets the next normal lane.
  static constexpr int kMaxOvertakes = 7;

  struct Options {
    // A job is refused if the items that wait at its priority and above, with its own, would cost
    // more. So lower priorities never crowd out higher ones. A job with none ahead always fits,
    // and a modest caller's fits into the reserve of shares.h.
    size_t max_waiting_cost = 0;
    // A batch that runs for longer has hung.
    absl::Duration batch_timeout = absl::InfiniteDuration();
    // A burst of calls would put one in each lane, and leave the rest for a second round. So for
    // this long after a runner has started a batch, its last free normal lane takes only a full
    // one.
    absl::Duration gather_time = absl::ZeroDuration();
    // The clock of deadlines and timeouts.
    std::function<absl::Time()> now = SteadyNow;
  };

  // The runners must outlive the scheduler.
  Scheduler(std::span<Runner* const> runners, Options options);

  // Stops, and waits for the running batches.
  ~Scheduler();

  // Returns at once. On OK, each item is delivered or the job is aborted, unless it is cancelled.
  // RESOURCE_EXHAUSTED means that the queue is full; any other error is status().
  absl::Status Submit(std::shared_ptr<Job> job);

  // Drops the job's waiting items without a word. Those that are running are still delivered.
  void Cancel(const Job& job);

  // Aborts expired jobs, and stops if a batch has hung. Call it a few times a second.
  void Tick();

  // Aborts every job, waiting or running, and refuses later ones. The first reason stays.
  void Stop(const absl::Status& reason);

  // OK until the scheduler has stopped.
  absl::Status status() const;

  size_t waiting_cost(Priority priority) const;

 private:
  using Jobs = std::vector<std::shared_ptr<Job>>;

  struct Lane {
    Runner* runner;
    Urgency urgency;
    Batch batch;  // Empty while the lane is free. Its worker reads it without the lock.
    absl::Time start;
  };

  void Work();
  void Run(Lane& lane);
  void AbortExpired();

  // These need `mutex_`.
  Jobs RemoveIf(absl::FunctionRef<bool(const Job&)> matches);
  std::optional<Priority> Choose(const Lane& lane) const;
  // The free lane that can start on the waiting work soonest, and how long it must wait for that.
  Lane* ReadyLane();
  absl::Duration Delay(const Lane& lane) const;
  void Fill(Lane& lane);

  const Options options_;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  absl::Status status_;                               // Guarded by mutex_.
  std::array<FairQueue, kPriorities.size()> queues_;  // Guarded by mutex_.
  std::array<int, kPriorities.size()> overtakes_{};   // Guarded by mutex_.
  std::vector<Lane> lanes_;                           // Guarded by mutex_.

  std::vector<std::jthread> workers_;
};

}  // namespace fk20
