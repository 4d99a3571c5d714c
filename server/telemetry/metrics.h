// The server's Prometheus metrics; docs/operations.md lists them.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "kernels/engine.h"
#include "server/address.h"
#include "server/scheduler/job.h"
#include "server/telemetry/account.h"

namespace fk20 {

// What is read at each scrape, rather than recorded as it happens.
struct Load {
  bool serving = false;
  bool stale_certificates = false, stale_tokens = false;
  size_t calls = 0;
  size_t buffer_bytes = 0;
  std::array<double, kPriorities.size()> queued_blobs{};
};

// No label holds a caller's text. Any thread may record.
class Metrics {
 public:
  explicit Metrics(std::span<const EngineInfo> engines);
  ~Metrics();

  void RecordCall(std::string_view method, absl::StatusCode code, absl::Duration time);
  void RecordWait(Priority priority, absl::Duration time);
  void RecordBatch(std::string_view step, size_t items, bool are_blobs, absl::Duration time);
  void RecordSelfCheck(bool passed, size_t items);

  // `name` is one that the operator has given a token. Without one, it is everyone else's.
  Account& AccountOf(const std::string& name);

  // Serves /metrics until Unlisten(), and returns the address with its port filled in. `load` is
  // called from other threads.
  absl::StatusOr<Address> Listen(Address address, size_t threads, std::function<Load()> load);
  void Unlisten();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace fk20
