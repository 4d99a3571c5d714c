#include "server/telemetry/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <exception>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "fk20_version.h"

namespace fk20 {
namespace {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Gauge;
using prometheus::Histogram;

Histogram::BucketBoundaries TimeBuckets() {
  return {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30};
}

Histogram::BucketBoundaries SizeBuckets() { return {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 4096}; }

class CallerSeries final : public Account {
 public:
  CallerSeries(const std::string& name, Family<Counter>& calls, Family<Counter>& blobs,
               Family<Counter>& refusals)
      : calls_(calls.Add({{"caller", name}})), blobs_(blobs.Add({{"caller", name}})) {
    using enum absl::StatusCode;
    for (const auto code :
         {kInvalidArgument, kResourceExhausted, kFailedPrecondition, kUnauthenticated}) {
      refusals_[code] = &refusals.Add({{"caller", name}, {"code", absl::StatusCodeToString(code)}});
    }
  }

  void AddCall() override { calls_.Increment(); }
  void AddBlobs(double blobs) override { blobs_.Increment(blobs); }
  void AddOutcome(absl::StatusCode code) override {
    if (const auto found = refusals_.find(code); found != refusals_.end())
      found->second->Increment();
  }

 private:
  Counter& calls_;
  Counter& blobs_;
  std::map<absl::StatusCode, Counter*> refusals_;
};

}  // namespace

struct Metrics::State : prometheus::Collectable {
  template <typename Builder>
  auto& Add(Builder builder, const char* name, const char* help) {
    return builder.Name(name).Help(help).Register(registry);
  }
  Family<Counter>& NewCounter(const char* name, const char* help) {
    return Add(prometheus::BuildCounter(), name, help);
  }
  Family<Gauge>& NewGauge(const char* name, const char* help) {
    return Add(prometheus::BuildGauge(), name, help);
  }
  Family<Histogram>& NewHistogram(const char* name, const char* help) {
    return Add(prometheus::BuildHistogram(), name, help);
  }

  std::vector<prometheus::MetricFamily> Collect() const override {
    const Load now = load();
    serving.Add({}).Set(now.serving ? 1 : 0);
    stale.Add({{"files", "certificates"}}).Set(now.stale_certificates ? 1 : 0);
    stale.Add({{"files", "tokens"}}).Set(now.stale_tokens ? 1 : 0);
    calls_in_flight.Add({}).Set(static_cast<double>(now.calls));
    buffer_bytes.Add({}).Set(static_cast<double>(now.buffer_bytes));
    for (const Priority priority : kPriorities) {
      queued_blobs.Add({{"priority", std::string(Name(priority))}})
          .Set(now.queued_blobs[Rank(priority)]);
    }
    return registry.Collect();
  }

  prometheus::Registry registry;
  Family<Gauge>& build = NewGauge("fk20_build_info", "Always 1.");
  Family<Gauge>& serving = NewGauge("fk20_serving", "1 while health is SERVING.");
  Family<Gauge>& stale = NewGauge("fk20_access_stale", "1 while the latest files are refused.");
  Family<Counter>& calls = NewCounter("fk20_calls_total", "Finished calls.");
  Family<Histogram>& call_time =
      NewHistogram("fk20_call_seconds", "From a call's start to its end.");
  Family<Gauge>& calls_in_flight = NewGauge("fk20_calls_in_flight", "Accepted, unfinished calls.");
  Family<Gauge>& buffer_bytes = NewGauge("fk20_buffer_bytes", "Held for requests and replies.");
  Family<Gauge>& queued_blobs = NewGauge("fk20_queued_blobs", "Waiting work, counted in blobs.");
  Family<Histogram>& queue_time = NewHistogram("fk20_queue_seconds", "The wait for an engine.");
  Family<Histogram>& compute_time =
      NewHistogram("fk20_compute_seconds", "An engine's time on a batch.");
  Family<Histogram>& batch_size = NewHistogram("fk20_batch_size", "Items in a batch.");
  Family<Counter>& blobs = NewCounter("fk20_blobs_total", "Blobs that an engine has worked on.");
  Family<Gauge>& device_memory = NewGauge("fk20_device_memory_bytes", "Held by an engine.");
  Family<Counter>& self_checks = NewCounter("fk20_self_checks_total", "Results that were checked.");
  Family<Counter>& caller_calls = NewCounter("fk20_caller_calls_total", "Calls that have begun.");
  Family<Counter>& caller_blobs =
      NewCounter("fk20_caller_blobs_total", "Accepted work, counted in blobs.");
  Family<Counter>& caller_refusals =
      NewCounter("fk20_caller_refusals_total", "Refused calls and jobs.");

  std::mutex mutex;
  std::map<std::string, CallerSeries> accounts;  // Guarded by mutex.
  std::function<Load()> load;
  std::unique_ptr<prometheus::Exposer> exposer;
};

Metrics::Metrics(std::span<const EngineInfo> engines) : state_(std::make_shared<State>()) {
  state_->build.Add({{"version", kVersion}, {"engine", engines.front().kind}}).Set(1);
  for (size_t i = 0; i < engines.size(); ++i) {
    state_->device_memory.Add({{"device", absl::StrCat(i)}, {"name", engines[i].device}})
        .Set(static_cast<double>(engines[i].memory_bytes));
  }
  // A series that starts at zero lets rate() see its first event.
  for (const bool passed : {true, false}) RecordSelfCheck(passed, 0);
  AccountOf("");
}

Metrics::~Metrics() { Unlisten(); }

void Metrics::RecordCall(std::string_view method, absl::StatusCode code, absl::Duration time) {
  const std::string name(method);
  state_->calls.Add({{"method", name}, {"code", absl::StatusCodeToString(code)}}).Increment();
  state_->call_time.Add({{"method", name}}, TimeBuckets()).Observe(absl::ToDoubleSeconds(time));
}

void Metrics::RecordWait(Priority priority, absl::Duration time) {
  state_->queue_time.Add({{"priority", std::string(Name(priority))}}, TimeBuckets())
      .Observe(absl::ToDoubleSeconds(time));
}

void Metrics::RecordBatch(std::string_view step, size_t items, bool are_blobs,
                          absl::Duration time) {
  const prometheus::Labels labels = {{"step", std::string(step)}};
  state_->compute_time.Add(labels, TimeBuckets()).Observe(absl::ToDoubleSeconds(time));
  state_->batch_size.Add(labels, SizeBuckets()).Observe(static_cast<double>(items));
  if (are_blobs) state_->blobs.Add(labels).Increment(static_cast<double>(items));
}

void Metrics::RecordSelfCheck(bool passed, size_t items) {
  state_->self_checks.Add({{"result", passed ? "passed" : "failed"}})
      .Increment(static_cast<double>(items));
}

Account& Metrics::AccountOf(const std::string& name) {
  const std::string label = name.empty() ? "other" : name;
  const std::lock_guard lock(state_->mutex);
  return state_->accounts
      .try_emplace(label, label, state_->caller_calls, state_->caller_blobs,
                   state_->caller_refusals)
      .first->second;
}

absl::StatusOr<Address> Metrics::Listen(Address address, size_t threads,
                                        std::function<Load()> load) {
  state_->load = std::move(load);
  try {
    // A connection holds a thread until it has sent its request.
    state_->exposer = std::make_unique<prometheus::Exposer>(std::vector<std::string>{
        "listening_ports", address.ToString(), "num_threads", absl::StrCat(threads),
        "connection_queue", absl::StrCat(threads / 4 + 1), "request_timeout_ms", "1000"});
  } catch (const std::exception&) {
    return absl::UnavailableError(absl::StrCat("--metrics_listen: cannot listen on ",
                                               address.ToString(), "; is the port in use?"));
  }
  state_->exposer->RegisterCollectable(state_);
  address.port = state_->exposer->GetListeningPorts().front();
  return address;
}

void Metrics::Unlisten() { state_->exposer.reset(); }

}  // namespace fk20
