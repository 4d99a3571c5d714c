// What a call does, apart from gRPC: a state machine that its transport drives.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "absl/time/time.h"
#include "server/budget.h"
#include "server/limits.h"
#include "server/request_job.h"
#include "server/scheduler/scheduler.h"
#include "server/wire/method.h"
#include "server/wire/request.h"

namespace fk20 {

// One call's connection to its caller. No method blocks, or calls back before it returns. One read
// and one write may be under way at a time. A call finishes exactly once, and then never touches
// its transport again.
class Transport {
 public:
  virtual void Read() = 0;
  virtual void Write(absl::Cord message) = 0;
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

  // Finishes once the work accepted so far is answered.
  virtual void Drain() {}

  // Finishes now, and drops the work that has not started.
  virtual void Abort(const absl::Status& reason) = 0;
};

// What all calls share. It must outlive them. Any thread may use it.
class CallContext {
 public:
  // `info` is the serialised GetInfoResponse.
  CallContext(const Limits& limits, std::vector<uint32_t> cell_sizes, absl::Cord info);

  // The memory to set aside for a request that came in `message_bytes`, until it is answered.
  static size_t MemoryFor(const Request& request, size_t message_bytes);

  // Scheduler::Submit, with the flag named in a refusal.
  absl::Status Submit(Scheduler& scheduler, std::shared_ptr<RequestJob> job) const;

  const Limits limits;
  const RequestParser parser;
  const absl::Cord info;
  Budget calls;
  Budget memory;
};

// `deadline` is on the scheduler's clock.
std::shared_ptr<Call> NewUnaryCall(Method method, CallContext& context, Scheduler& scheduler,
                                   Transport& transport, absl::Time deadline);
std::shared_ptr<Call> NewStreamCall(CallContext& context, Scheduler& scheduler,
                                    Transport& transport, absl::Time deadline);

}  // namespace fk20
