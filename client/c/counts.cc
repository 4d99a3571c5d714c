#include "client/c/counts.h"

#include "client/c/log.h"
#include "kernels/base/text.h"

namespace fk20::library {

Counts& ProcessCounts() {
  static constinit Counts counts;
  return counts;
}

void Counts::AddCall(Function function, Place place, Clock::time_point start) {
  Tally& tally = tallies_[static_cast<size_t>(function)][static_cast<size_t>(place)];
  tally.nanoseconds += std::chrono::nanoseconds(Clock::now() - start).count();
  ++tally.calls;
}

void Counts::AddDisagreement(Function function, std::string_view who) {
  ++disagreements_;
  Say({"the reference code disagrees with ", who, " in ",
       kFunctionNames[static_cast<size_t>(function)], ", and overrules it"});
}

Fk20Counts Counts::Totals() const {
  const auto total = [&](Place place) {
    uint64_t calls = 0;
    for (const auto& places : tallies_) calls += places[static_cast<size_t>(place)].calls;
    return calls;
  };
  return {total(Place::kService), total(Place::kLocal), total(Place::kFallback), outages};
}

std::string Counts::InPrometheusFormat() const {
  const auto heading = [](std::string_view name, std::string_view type, std::string_view help) {
    return Cat("# HELP ", name, " ", help, "\n# TYPE ", name, " ", type, "\n");
  };
  const auto lone = [&](std::string_view name, std::string_view type, std::string_view help,
                        uint64_t value) {
    return Cat(heading(name, type, help), name, " ", value, "\n");
  };
  constexpr std::string_view kCalls = "libfk20_calls_total",
                             kSeconds = "libfk20_call_seconds_total";
  std::string calls = heading(kCalls, "counter", "Calls that got a result or a verdict.");
  std::string seconds = heading(kSeconds, "counter", "The time that their callers waited.");
  for (size_t function = 0; function < std::size(kFunctionNames); ++function) {
    for (size_t place = 0; place < std::size(kPlaceNames); ++place) {
      const Tally& tally = tallies_[function][place];
      const std::string labels =
          Cat("{operation=\"", kFunctionNames[function], "\",place=\"", kPlaceNames[place], "\"} ");
      constexpr uint64_t kSecond = 1'000'000'000;
      const uint64_t time = tally.nanoseconds;
      calls += Cat(kCalls, labels, tally.calls.load(), "\n");
      seconds +=
          Cat(kSeconds, labels, time / kSecond, ".", Cat(kSecond + time % kSecond).substr(1), "\n");
    }
  }
  return calls + seconds +
         lone("libfk20_outages_total", "counter", "How often the work has left the service.",
              outages) +
         lone("libfk20_disagreements_total", "counter",
              "Answers that the reference code has overruled.", disagreements_) +
         lone("libfk20_table_bytes", "gauge", "The memory of the tables in use.", table_bytes);
}

}  // namespace fk20::library
