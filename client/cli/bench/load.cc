#include "client/cli/bench/load.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <mutex>
#include <thread>

namespace fk20::cli {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<bool> interrupted = false;

// The first SIGINT ends the run early, with a report. A second one kills the process.
void CatchInterrupt() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
}

class Load {
 public:
  Load(Workload& workload, const Settings& settings)
      : workload_(workload),
        settings_(settings),
        measure_from_(start_ + absl::ToChronoNanoseconds(settings.warmup)),
        end_(measure_from_ + absl::ToChronoNanoseconds(settings.duration)) {}

  // One caller's whole run.
  void Drive(const client::Client& client) {
    while (Clock::now() < end_ && !interrupted) {
      const size_t number = next_call_++;
      const std::unique_ptr<Workload::Call> call = workload_.Prepare(number);
      const Clock::time_point due = settings_.rate > 0 ? Scheduled(number) : Clock::now();
      if (due >= end_) return;
      std::this_thread::sleep_until(due);
      client::CallOptions options = settings_.call;
      options.patience = absl::FromChrono(end_ - due);  // A lost server does not prolong the run.
      const absl::Status status = call->Send(client, options);
      Record(due, Clock::now(), status);
      if (status.ok()) call->Compare();
    }
  }

  LoadResult Finish() && {
    std::ranges::sort(result_.latencies);
    if (settings_.rate > 0) {
      const Clock::time_point end = interrupted ? std::min(end_, Clock::now()) : end_;
      for (size_t call = next_call_; Scheduled(call) < end; ++call) ++result_.unsent_calls;
      first_due_ = measure_from_;
      last_answer_ = std::max(last_answer_, end);
    }
    if (!result_.latencies.empty()) result_.elapsed = absl::FromChrono(last_answer_ - first_due_);
    return std::move(result_);
  }

 private:
  Clock::time_point Scheduled(size_t call) const {
    return start_ +
           absl::ToChronoNanoseconds(absl::Seconds(call * settings_.batch / settings_.rate));
  }

  void Record(Clock::time_point due, Clock::time_point done, const absl::Status& status) {
    const std::lock_guard lock(mutex_);
    if (!status.ok()) {
      ++result_.failures[status.code()];
      result_.first_failure.Update(status);
      return;
    }
    if (due >= measure_from_) {
      result_.latencies.push_back(absl::FromChrono(done - due));
      first_due_ = std::min(first_due_, due);
      last_answer_ = std::max(last_answer_, done);
    }
  }

  Workload& workload_;
  const Settings& settings_;
  const Clock::time_point start_ = Clock::now();
  const Clock::time_point measure_from_;
  const Clock::time_point end_;
  std::atomic<size_t> next_call_ = 0;

  std::mutex mutex_;  // Guards the rest.
  LoadResult result_;
  Clock::time_point first_due_ = Clock::time_point::max();
  Clock::time_point last_answer_;
};

}  // namespace

LoadResult RunLoad(std::span<const client::Client> clients, Workload& workload,
                   const Settings& settings) {
  CatchInterrupt();
  Load load(workload, settings);
  std::vector<std::jthread> callers;
  for (size_t i = 0; i < settings.concurrency; ++i) {
    callers.emplace_back([&, i] { load.Drive(clients[i % clients.size()]); });
  }
  callers.clear();
  return std::move(load).Finish();
}

}  // namespace fk20::cli
