// From a request's bytes to an engine's items.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "kernels/engine.h"
#include "server/limits.h"
#include "server/scheduler/job.h"
#include "server/wire/method.h"

namespace fk20 {

// A request that is valid as a whole. Its items may still be bad: that is for an engine to say.
struct Request {
  size_t size() const {
    return std::visit([](const auto& list) { return list.size(); }, items);
  }

  std::variant<std::vector<ProveItem>, std::vector<OpenItem>, std::vector<CellBatch>,
               std::vector<BlobClaim>, std::vector<Opening>>
      items;
  Priority priority = Priority::kNormal;
  uint32_t cell_size = 0;  // A resident one, even where it does not matter.

  // For Prove and Recover.
  Source source = Source::kBlob;
  Outputs outputs;
  std::vector<uint32_t> cell_indices;  // Distinct and in range. Empty means all.
};

struct StreamJobRequest {
  uint64_t id = 0;
  absl::StatusOr<Request> request;
};

// Stops at the first entry past a limit, so the memory that parsing takes is bounded by the limits
// and not by the message. Blobs and cells share the message's memory. Every error is
// INVALID_ARGUMENT. Any thread may use it.
class RequestParser {
 public:
  RequestParser(const Limits& limits, std::vector<uint32_t> resident_cell_sizes);

  // For every method but Stream. GetInfo's request has no items.
  absl::StatusOr<Request> ParseUnary(Method method, const absl::Cord& message) const;

  // A job with no blobs is an error.
  StreamJobRequest ParseStreamJob(const absl::Cord& message) const;

 private:
  absl::Status ResolveCells(Request& request) const;

  const Limits limits_;
  const std::vector<uint32_t> cell_sizes_;
};

}  // namespace fk20
