// The load generator behind fk20 bench.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "client/cli/bench/workload.h"
#include "client/cli/flags/settings.h"
#include "client/client.h"

namespace fk20::cli {

struct LoadResult {
  // The measured calls are those that are due after the warm-up and before the end. `elapsed` runs
  // from the start of the first to the last answer.
  absl::Duration elapsed;
  std::vector<absl::Duration> latencies;  // Of those that succeeded, in ascending order.
  size_t unsent_calls = 0;                // With a fixed rate: due, but no caller was free in time.

  // These cover the warm-up too.
  std::map<absl::StatusCode, size_t> failures;
  absl::Status first_failure;
};

// Makes the workload's calls as the bench flags say. Caller i uses client i modulo their
// number. With a fixed rate, latency counts from when a call was due, so that a slow server cannot
// hide its queue by holding up the callers. SIGINT ends the run early.
LoadResult RunLoad(std::span<const client::Client> clients, Workload& workload,
                   const Settings& settings);

}  // namespace fk20::cli
