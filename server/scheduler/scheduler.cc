#include "server/scheduler/scheduler.h"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <utility>

namespace fk20 {

absl::Time SteadyNow() {
  return absl::UnixEpoch() + absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

Scheduler::Scheduler(std::span<Runner* const> runners, Options options)
    : options_(std::move(options)) {
  // The first free lane is taken, so interleaving the runners spreads the load over them.
  int most_lanes = 0;
  for (Runner* runner : runners) {
    lanes_.push_back({.runner = runner, .urgency = Urgency::kUrgent});
    most_lanes = std::max(most_lanes, runner->concurrency());
  }
  for (int round = 0; round < most_lanes; ++round) {
    for (Runner* runner : runners) {
      if (round >= runner->concurrency()) continue;
      lanes_.push_back({.runner = runner, .urgency = Urgency::kNormal});
    }
  }
  // Two workers for each lane: one runs a batch while the other delivers the last.
  for (size_t i = 0; i < 2 * lanes_.size(); ++i) workers_.emplace_back([this] { Work(); });
}

Scheduler::~Scheduler() { Stop(absl::UnavailableError("the server is shutting down")); }

absl::Status Scheduler::Submit(std::shared_ptr<Job> job) {
  const Job::Spec& spec = job->spec();
  const size_t cost = std::reduce(spec.costs.begin(), spec.costs.end());
  {
    const std::lock_guard lock(mutex_);
    if (!status_.ok()) return status_;
    Usage ahead;
    for (size_t rank = 0; rank <= Rank(spec.priority); ++rank)
      ahead += queues_[rank].UsageOf(spec.sender);
    const size_t limit = options_.max_waiting_cost;
    if (ahead.total > 0 && ahead.total + cost > limit &&
        !ahead.FitsReserve(cost, spec.priority, limit)) {
      return absl::ResourceExhaustedError("the queue is full");
    }
    queues_[Rank(spec.priority)].Push(std::move(job), options_.now());
    if (ReadyLane() == nullptr) return absl::OkStatus();
  }
  wake_.notify_one();
  return absl::OkStatus();
}

void Scheduler::Cancel(const Job& job) {
  Jobs removed;  // Outlives the lock.
  const std::lock_guard lock(mutex_);
  removed = RemoveIf([&](const Job& waiting) { return &waiting == &job; });
}

void Scheduler::Tick() {
  AbortExpired();
  std::unique_lock lock(mutex_);
  const absl::Time now = options_.now();
  const bool hung = std::ranges::any_of(lanes_, [&](const Lane& lane) {
    return !lane.batch.empty() && now - lane.start > options_.batch_timeout;
  });
  lock.unlock();
  if (hung) {
    Stop(absl::UnavailableError("the engine has hung: a batch has run for more than " +
                                absl::FormatDuration(options_.batch_timeout)));
  }
}

void Scheduler::Stop(const absl::Status& reason) {
  std::unique_lock lock(mutex_);
  if (!status_.ok()) return;
  status_ = reason;
  Jobs jobs = RemoveIf([](const Job&) { return true; });
  for (const Lane& lane : lanes_) {
    for (const Slice& slice : lane.batch) jobs.push_back(slice.job);
  }
  lock.unlock();
  wake_.notify_all();
  for (const auto& job : jobs) job->Abort(reason);
}

absl::Status Scheduler::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

size_t Scheduler::waiting_cost(Priority priority) const {
  const std::lock_guard lock(mutex_);
  return queues_[Rank(priority)].cost();
}

void Scheduler::Work() {
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return !status_.ok() || ReadyLane() != nullptr; });
    if (!status_.ok()) return;
    lock.unlock();
    AbortExpired();

    lock.lock();
    Lane* lane = ReadyLane();
    if (lane == nullptr) continue;
    if (const absl::Duration delay = Delay(*lane); delay > absl::ZeroDuration()) {
      wake_.wait_for(lock, absl::ToChronoNanoseconds(delay));
      continue;
    }
    Fill(*lane);
    const bool more = ReadyLane() != nullptr;
    lock.unlock();
    if (more) wake_.notify_one();
    Run(*lane);
  }
}

void Scheduler::Run(Lane& lane) {
  absl::StatusOr<Runner::Delivery> delivery = lane.runner->Run(lane.batch, lane.urgency);
  if (!delivery.ok()) Stop(delivery.status());

  std::unique_lock lock(mutex_);
  const Batch batch = std::exchange(lane.batch, {});
  const bool stopped = !status_.ok();
  for (size_t i = 0; !stopped && i < delivery->surcharges.size(); ++i) {
    const Job::Spec& spec = batch[i].job->spec();
    queues_[Rank(spec.priority)].Charge(spec.sender, delivery->surcharges[i]);
  }
  const bool more = ReadyLane() != nullptr;
  lock.unlock();
  if (stopped) return;  // Stop() found the batch in its lane, and has aborted its jobs.
  if (more) wake_.notify_one();
  if (const absl::Status status = delivery->send(batch); !status.ok()) Stop(status);
}

void Scheduler::AbortExpired() {
  std::unique_lock lock(mutex_);
  const absl::Time now = options_.now();
  const Jobs expired = RemoveIf([&](const Job& job) { return job.spec().deadline <= now; });
  lock.unlock();
  for (const auto& job : expired) {
    job->Abort(absl::DeadlineExceededError("the deadline passed in the queue"));
  }
}

Scheduler::Jobs Scheduler::RemoveIf(absl::FunctionRef<bool(const Job&)> matches) {
  Jobs removed;
  for (FairQueue& queue : queues_) queue.RemoveIf(matches, removed);
  return removed;
}

std::optional<Priority> Scheduler::Choose(const Lane& lane) const {
  const FairQueue& urgent = queues_[Rank(Priority::kUrgent)];
  if (lane.urgency == Urgency::kUrgent) {
    return urgent.empty() ? std::nullopt : std::optional(Priority::kUrgent);
  }
  std::optional<Priority> best;
  for (const Priority priority : {Priority::kBulk, Priority::kNormal}) {
    if (queues_[Rank(priority)].empty()) continue;
    if (overtakes_[Rank(priority)] >= kMaxOvertakes) return priority;
    best = priority;
  }
  // On a normal lane urgent work shares the runner with long batches, so a little of it finishes
  // sooner by waiting for the urgent lane. A full batch of it does not.
  if (!urgent.empty() && urgent.cost() >= lane.runner->Capacity(urgent.next_key())) {
    return Priority::kUrgent;
  }
  return best;
}

Scheduler::Lane* Scheduler::ReadyLane() {
  Lane* ready = nullptr;
  for (Lane& lane : lanes_) {
    if (!lane.batch.empty() || !Choose(lane).has_value()) continue;
    if (ready == nullptr || Delay(lane) < Delay(*ready)) ready = &lane;
  }
  return ready;
}

absl::Duration Scheduler::Delay(const Lane& lane) const {
  if (lane.urgency == Urgency::kUrgent) return absl::ZeroDuration();
  const FairQueue& queue = queues_[Rank(*Choose(lane))];
  if (queue.cost() >= lane.runner->Capacity(queue.next_key())) return absl::ZeroDuration();
  absl::Time last_start = absl::InfinitePast();
  for (const Lane& other : lanes_) {
    if (&other == &lane || other.runner != lane.runner || other.urgency != lane.urgency) continue;
    if (other.batch.empty()) return absl::ZeroDuration();
    last_start = std::max(last_start, other.start);
  }
  return std::max(last_start + options_.gather_time - options_.now(), absl::ZeroDuration());
}

void Scheduler::Fill(Lane& lane) {
  const size_t rank = Rank(*Choose(lane));
  if (lane.urgency == Urgency::kNormal) {
    overtakes_[rank] = 0;
    for (size_t lower = rank + 1; lower < queues_.size(); ++lower) {
      overtakes_[lower] = queues_[lower].empty() ? 0 : overtakes_[lower] + 1;
    }
  }
  FairQueue& queue = queues_[rank];
  lane.start = options_.now();
  lane.batch = queue.Pop(lane.runner->Capacity(queue.next_key()), lane.start);
}

}  // namespace fk20
