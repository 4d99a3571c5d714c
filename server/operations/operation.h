// An operation is one kind of work that callers can ask for. Each has a file in this folder, with
// its decoding, cost, running, self-check and encoding, and a line in operations.cc.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "kernels/engine.h"
#include "server/limits.h"
#include "server/operations/referee.h"
#include "server/scheduler/job.h"

namespace fk20 {

// In the queue, a cell to verify or an opening costs 1, and a blob costs this.
inline constexpr size_t kCostPerBlob = 128;

// What requests must keep to.
struct Rules {
  Limits limits;
  std::vector<uint32_t> cell_sizes;  // The resident ones.
};

// Where a batch is run and checked.
struct Site {
  Engine& engine;
  const Referee& referee;
  Urgency urgency;
};

// One item's serialised result, or why the item is bad.
using Answer = absl::StatusOr<absl::Cord>;

class Request;

// The items of one batch, and then their results. One thread may use it.
class Work {
 public:
  virtual ~Work() = default;

  virtual size_t size() const = 0;

  // Moves in some items of a request of the same kind.
  virtual void Take(Request& request, size_t begin, size_t end) = 0;
  // Before Run: asks for whatever else a check of the item will need.
  virtual void AddEvidence(size_t item) = 0;
  virtual absl::Status Run(const Site& site) = 0;

  // The rest come after Run. Check fails if a result is wrong, and otherwise counts those it tried.
  virtual absl::StatusOr<size_t> Check(const Site& site) const = 0;
  virtual std::unique_ptr<Work> CopyOf(size_t item) const = 0;
  virtual bool IsFalseClaim(size_t item) const = 0;
  // Moves the result out, as the item's own request wants it.
  virtual Answer Encode(size_t item, const Request& request) = 0;
};

struct Operation;

// A request that is valid as a whole. Its items may still be bad: that is for an engine to say.
class Request {
 public:
  virtual ~Request() = default;

  // One for each item.
  virtual std::vector<size_t> Costs() const = 0;
  // A tight upper bound on the bytes of its cells and proofs in the reply.
  virtual size_t BulkReplyBytes() const = 0;
  // It must not outlive this request.
  virtual std::unique_ptr<Work> NewWork() const = 0;
  virtual size_t size() const = 0;

  const Operation* operation = nullptr;
  Priority priority = Priority::kNormal;
  // Requests of one operation may share a batch if they agree in these two.
  uint32_t cell_size = 0;  // A resident one, even where it does not matter.
  uint32_t variant = 0;
};

using DecodedRequest = absl::StatusOr<std::unique_ptr<Request>>;

// A unary call fails at its first bad item, so it need not wait for an engine to find the obvious.
enum class CallKind : uint8_t { kUnary, kStream };

struct Operation {
  enum class Unit : uint8_t { kBlobs, kCells, kOpenings };

  std::string_view rpc;   // Its method of fk20.v1.KzgService.
  std::string_view step;  // Its label in the metrics.
  Unit unit;              // What its batches are measured in.
  bool gives_verdicts;
  // Stops at the first entry past a limit, so its memory is bounded by the limits and not by the
  // message. Blobs and cells share the message's memory. Every error is INVALID_ARGUMENT.
  DecodedRequest (*decode)(const absl::Cord& message, const Rules& rules, CallKind kind);

  DecodedRequest Decode(const absl::Cord& message, const Rules& rules, CallKind kind) const;
};

std::span<const Operation* const> Operations();

// Those that a stream's job may be.
extern const Operation kProve, kRecover;

}  // namespace fk20
