// usage: soak [--duration=3m] [--server=server/fk20d] [-- SERVER_FLAG...]
//
// Starts a server on loopback, measures its capacity on a mix of calls, and then offers it twice
// that. Meanwhile one process times urgent calls, and others connect, send work and are killed.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <future>
#include <random>
#include <span>
#include <thread>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/log/absl_check.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "tests/service/soak/caller.h"
#include "tests/service/soak/cases.h"

ABSL_FLAG(absl::Duration, duration, absl::Minutes(3), "How long to overload the server.");
ABSL_FLAG(absl::Duration, calibration, absl::Seconds(6), "How long to measure its capacity.");
ABSL_FLAG(absl::Duration, urgent_p99, absl::Milliseconds(50), "The bar for urgent one-blob calls.");
ABSL_FLAG(int, concurrency, 192, "Calls in flight while measuring the capacity.");
ABSL_FLAG(std::string, server, "server/fk20d", "The server's binary.");

namespace fk20::soak {
namespace {

constexpr int kThreads = 8;
constexpr int kConnectionsPerThread = 2;
constexpr int kMostInFlight = 960;  // Below the default --max_calls.
constexpr int kMemorySamples = 12;

// Runs `work` in a process that ends with this one. gRPC must not have started.
pid_t Fork(const std::function<bool()>& work) {
  const pid_t child = fork();
  ABSL_PCHECK(child >= 0);
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  _exit(work() ? 0 : 1);
}

bool Succeeded(pid_t child) {
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

struct ServerProcess {
  pid_t pid;
  std::string address;
};

ServerProcess StartServer(std::span<char* const> flags) {
  std::array<int, 2> output{};
  ABSL_PCHECK(pipe(output.data()) == 0);
  const pid_t pid = Fork([&] {
    std::string binary = absl::GetFlag(FLAGS_server);
    std::string listen = "--listen=127.0.0.1:0";
    std::vector<char*> arguments = {binary.data()};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    arguments.insert(arguments.end(), {listen.data(), nullptr});
    dup2(output[1], STDOUT_FILENO);
    execv(binary.c_str(), arguments.data());
    std::perror(binary.c_str());
    return false;
  });
  close(output[1]);
  std::array<char, 256> buffer{};
  ABSL_PCHECK(read(output[0], buffer.data(), buffer.size() - 1) >= 0);
  std::string_view line = buffer.data();
  ABSL_QCHECK(absl::ConsumePrefix(&line, "fk20d ready on ")) << "the server did not start";
  return {pid, std::string(line.substr(0, line.find('\n')))};
}

void SleepUntil(absl::Time time) { absl::SleepFor(time - absl::Now()); }

bool TimeUrgentCalls(const std::string& address, const Case& call, absl::Time start,
                     absl::Time end) {
  Caller caller(address);
  std::vector<absl::Duration> times;
  size_t failed = 0;
  for (SleepUntil(start); absl::Now() < end; absl::SleepFor(absl::Milliseconds(20))) {
    const auto outcome = std::make_shared<std::promise<Outcome>>();
    std::future<Outcome> done = outcome->get_future();
    const absl::Time sent = absl::Now();
    caller.Start(call, Manner::kPatient, [outcome](Outcome how) { outcome->set_value(how); });
    failed += done.get() == Outcome::kCorrect ? 0 : 1;
    times.push_back(absl::Now() - sent);
  }
  if (times.empty()) return false;
  std::ranges::sort(times);
  const absl::Duration p99 = times[times.size() * 99 / 100];
  absl::PrintF("urgent one-blob calls: %d, %d failed; median %.1f ms, p99 %.1f ms, most %.1f ms\n",
               times.size(), failed, absl::ToDoubleMilliseconds(times[times.size() / 2]),
               absl::ToDoubleMilliseconds(p99), absl::ToDoubleMilliseconds(times.back()));
  return failed == 0 && p99 <= absl::GetFlag(FLAGS_urgent_p99);
}

// Each victim is killed at another point: connecting, sending, waiting or not reading.
bool KillCallers(const std::string& address, const Case& call, absl::Time start, absl::Time end) {
  std::minstd_rand random;
  int killed = 0;
  for (SleepUntil(start); absl::Now() < end; absl::SleepFor(absl::Milliseconds(200)), ++killed) {
    const pid_t victim = Fork([&] {
      Caller caller(address);
      caller.Start(call, Manner::kNeverRead, [](Outcome) {});
      return pause() == 0;
    });
    absl::SleepFor(absl::Milliseconds(5 << random() % 8));
    kill(victim, SIGKILL);
    waitpid(victim, nullptr, 0);
  }
  absl::PrintF("callers killed in mid-call: %d\n", killed);
  return killed > 0;
}

// Sends the mix. Its counters run on from one phase to the next.
class Load {
 public:
  Load(const std::string& address, std::span<const Case> mix) : mix_(mix) {
    for (int i = 0; i < kThreads * kConnectionsPerThread; ++i) {
      callers_.push_back(std::make_unique<Caller>(address));
    }
  }

  // Starts a call every `interval`, but only while fewer than `most_in_flight` are.
  void Offer(absl::Duration interval, int most_in_flight, absl::Time end) {
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([=, this] {
        std::mt19937 random(thread);
        for (absl::Time next = absl::Now() + interval * thread;
             std::max(next, absl::Now()) < end;) {
          SleepUntil(next);
          if (in_flight_ >= most_in_flight) {
            absl::SleepFor(absl::Microseconds(500));
            continue;
          }
          Start(random);
          next += interval * kThreads;
        }
      });
    }
  }

  void Wait() const {
    while (in_flight_ > 0) absl::SleepFor(absl::Milliseconds(10));
  }

  struct Counts {
    int64_t started, blobs;
    std::array<int64_t, 5> outcomes;
    int64_t operator[](Outcome outcome) const { return outcomes[static_cast<size_t>(outcome)]; }
  };

  // Since the last time.
  Counts TakeCounts() {
    Counts counts{started_.exchange(0), blobs_.exchange(0), {}};
    for (size_t i = 0; i < outcomes_.size(); ++i) counts.outcomes[i] = outcomes_[i].exchange(0);
    wrong_ += counts[Outcome::kWrong];
    return counts;
  }

  int64_t wrong() const { return wrong_; }

 private:
  void Start(std::mt19937& random) {
    const Case& call = mix_[random() % mix_.size()];
    const Manner manner = random() % 20 == 0 ? Manner::kCancel : Manner::kPatient;
    ++started_;
    ++in_flight_;
    callers_[random() % callers_.size()]->Start(call, manner, [this, &call](Outcome outcome) {
      ++outcomes_[static_cast<size_t>(outcome)];
      if (outcome == Outcome::kCorrect) blobs_ += static_cast<int64_t>(call.blobs);
      --in_flight_;
    });
  }

  const std::span<const Case> mix_;
  std::vector<std::unique_ptr<Caller>> callers_;
  std::atomic<int> in_flight_ = 0;
  std::atomic<int64_t> started_ = 0;
  std::atomic<int64_t> blobs_ = 0;  // Correctly answered.
  std::array<std::atomic<int64_t>, 5> outcomes_{};
  int64_t wrong_ = 0;
};

int64_t HostMib(pid_t pid) {
  int64_t pages = 0;
  std::ifstream(absl::StrCat("/proc/", pid, "/statm")) >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE) >> 20;
}

// Of the first GPU, or 0 without one.
int64_t DeviceMib() {
  FILE* output = popen("nvidia-smi --query-gpu=memory.used --format=csv,noheader 2>/dev/null", "r");
  int mib = 0;
  if (output == nullptr) return 0;
  if (std::fscanf(output, "%d", &mib) != 1) mib = 0;
  pclose(output);
  return mib;
}

// The first third of the run warms up. The last must not peak a tenth above what came before it.
bool IsFlat(std::span<const int64_t> samples) {
  const size_t last_third = samples.size() / 3;
  const int64_t before = std::ranges::max(samples.first(samples.size() - last_third));
  return std::ranges::max(samples.last(last_third)) <= before + before / 10;
}

bool WatchMemory(pid_t server, absl::Time start, absl::Duration duration) {
  std::vector<int64_t> host;
  std::vector<int64_t> device;
  for (int i = 1; i <= kMemorySamples; ++i) {
    SleepUntil(start + duration * i / kMemorySamples);
    host.push_back(HostMib(server));
    device.push_back(DeviceMib());
    absl::PrintF("%4.0f s: host %d MiB, device %d MiB\n",
                 absl::ToDoubleSeconds(absl::Now() - start), host.back(), device.back());
  }
  return host.back() > 0 && IsFlat(host) && device.back() <= device.front();
}

bool Report(std::string_view claim, bool holds) {
  absl::PrintF("%s: %s\n", holds ? "passed" : "FAILED", claim);
  return holds;
}

bool Soak(std::span<char* const> server_flags) {
  const ServerProcess server = StartServer(server_flags);
  const Cases cases = MakeCases().value();
  const absl::Duration calibration = absl::GetFlag(FLAGS_calibration);
  const absl::Duration duration = absl::GetFlag(FLAGS_duration);
  const absl::Time warm = absl::Now() + calibration / 2;
  const absl::Time start = warm + calibration;
  const absl::Time end = start + duration;
  const pid_t urgent =
      Fork([&] { return TimeUrgentCalls(server.address, cases.urgent, start, end); });
  const pid_t killer =
      Fork([&] { return KillCallers(server.address, cases.abandoned, start, end); });

  Load load(server.address, cases.mix);
  load.Offer(absl::ZeroDuration(), absl::GetFlag(FLAGS_concurrency), warm);
  load.TakeCounts();
  load.Offer(absl::ZeroDuration(), absl::GetFlag(FLAGS_concurrency), start);
  const Load::Counts calm = load.TakeCounts();
  const auto rate = [](int64_t count, absl::Duration time) {
    return static_cast<double>(count) / absl::ToDoubleSeconds(time);
  };
  const double capacity = rate(calm[Outcome::kCorrect] + calm[Outcome::kCancelled], calibration);
  ABSL_QCHECK_GT(capacity, 0) << "no call finished; raise --calibration";
  absl::PrintF("capacity: %.1f calls/s, %.0f blobs/s (%d calls shed)\n", capacity,
               rate(calm.blobs, calibration), calm[Outcome::kShed]);

  auto flat = std::async(std::launch::async, WatchMemory, server.pid, start, duration);
  load.Offer(absl::Seconds(1) / (2 * capacity), kMostInFlight, end);
  load.Wait();
  const Load::Counts storm = load.TakeCounts();
  const double overload = rate(storm.started, duration) / capacity;
  absl::PrintF(
      "offered %.2f times that: %d correct (%.0f blobs/s), %d shed, %d expired, "
      "%d cancelled, %d wrong\n",
      overload, storm[Outcome::kCorrect], rate(storm.blobs, duration), storm[Outcome::kShed],
      storm[Outcome::kExpired], storm[Outcome::kCancelled], storm[Outcome::kWrong]);

  const std::array results = {
      Report("urgent calls met their bar", Succeeded(urgent)),
      Report("twice the capacity was offered", Succeeded(killer) && overload >= 1.9),
      Report("no answer was wrong", load.wrong() == 0 && storm[Outcome::kCorrect] > 0),
      Report("memory was flat", flat.get()),
      Report("the server drained", kill(server.pid, SIGTERM) == 0 && Succeeded(server.pid)),
  };
  return std::ranges::count(results, false) == 0;
}

}  // namespace
}  // namespace fk20::soak

int main(int argc, char** argv) {
  const std::vector<char*> rest = absl::ParseCommandLine(argc, argv);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return fk20::soak::Soak(std::span(rest).subspan(1)) ? 0 : 1;
}
