#include "server/request_job.h"

#include <algorithm>
#include <utility>
#include <variant>

namespace fk20 {
namespace {

constexpr int kKindShift = 4;

template <typename Item>
bool Holds(BatchKey key) {
  return key.step >> kKindShift == decltype(Request::items)(std::vector<Item>()).index();
}

size_t Cost(const CellBatch& batch) { return std::max<size_t>(1, batch.cell_indices.size()); }
size_t Cost(const Opening&) { return 1; }
size_t Cost(const auto& /*blob*/) { return kCostPerBlob; }

// An engine computes cell proofs or blob proofs for a whole batch if one item asks for them, so
// requests that differ in those do not share one.
BatchKey KeyOf(const Request& request) {
  const size_t step = request.items.index() << kKindShift |
                      static_cast<size_t>(request.source) << 2 |
                      size_t{request.outputs.cell_proofs} << 1 | size_t{request.outputs.blob_proof};
  return {.step = static_cast<uint32_t>(step), .cell_size = request.cell_size};
}

Job::Spec SpecOf(const Request& request, absl::Time deadline) {
  Job::Spec spec{.priority = request.priority, .key = KeyOf(request), .deadline = deadline};
  spec.costs.reserve(request.size());
  std::visit(
      [&](const auto& items) {
        for (const auto& item : items) spec.costs.push_back(Cost(item));
      },
      request.items);
  return spec;
}

}  // namespace

size_t BatchCapacity(BatchKey key, const BatchLimits& limits) {
  if (Holds<CellBatch>(key)) return limits.cells;
  if (Holds<Opening>(key)) return limits.openings;
  return limits.blobs * kCostPerBlob;
}

RequestJob::RequestJob(Request request, absl::Time deadline)
    : Job(SpecOf(request, deadline)), request_(std::move(request)) {}

}  // namespace fk20
