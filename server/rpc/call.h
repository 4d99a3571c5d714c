// What a call does, apart from gRPC: a state machine that its transport drives.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "absl/time/time.h"
#include "server/operations/request_job.h"
#include "server/rpc/budget.h"
#include "server/scheduler/scheduler.h"
#include "server/telemetry/account.h"

namespace fk20 {

// One call's connection to its caller. No method blocks, or calls back before it returns. One read
// and one write may be under way at a time. A call finishes exactly once, and then never touches
// its transport again.
class Transport {
 public:
  virtual void Read() = 0;
  virtual void Write(absl::Cord message, absl::Time ready) = 0;  // It has waited since then.
  virtual void Finish(const absl::Status& status) = 0;
  virtual void WriteAndFinish(absl::Cord message) = 0;

 protected:
  ~Transport() = default;
};

// Any thread may call any method, even after the call has finished.
class Call {
 public:
  virtual ~Call() = default;

  virtual void Start() = 0;

  // Without a message, the caller has no more to send.
  virtual void OnRead(std::optional<absl::Cord> message) = 0;
  virtual void OnWritten() {}

  // Of a request that has arrived, and that the budget has not taken yet.
  virtual size_t waiting_bytes() const { return 0; }

  // Finishes once the work accepted so far is answered.
  virtual void Drain() {}

  // Finishes now, and drops the work that has not started.
  virtual void Abort(const absl::Status& reason) = 0;
};

// What all calls share. It must outlive them. Any thread may use it.
class CallContext {
 public:
  // `info` is the serialised GetInfoResponse.
  CallContext(Rules request_rules, absl::Cord info, Scheduler& scheduler);

  // The memory to set aside for a request that came in `message_bytes`, until it is answered.
  static size_t MemoryFor(const Request& request, size_t message_bytes);

  // Leases a job's memory and queues it, or does neither. A refusal names its flag.
  absl::Status Admit(std::shared_ptr<RequestJob> job, size_t bytes, Budget::Lease& lease);

  const Rules rules;
  const absl::Cord info;
  Scheduler& scheduler;
  Budget calls;
  Budget memory;
};

struct CallParts {
  CallContext& context;
  Transport& transport;
  Sender sender;
  Priority highest;
  absl::Time deadline;  // On the scheduler's clock.
  Account& account;

  // CallContext::Admit, with the work counted.
  absl::Status Admit(const std::shared_ptr<RequestJob>& job, size_t bytes,
                     Budget::Lease& lease) const;

  void LimitPriority(Request& request) const {
    request.priority = std::max(request.priority, highest);
  }
};

// Without an operation it is GetInfo.
std::shared_ptr<Call> NewUnaryCall(const Operation* operation, const CallParts& parts);
std::shared_ptr<Call> NewStreamCall(const CallParts& parts);

}  // namespace fk20
