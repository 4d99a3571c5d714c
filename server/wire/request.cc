#include "server/wire/request.h"

#include <algorithm>
#include <bitset>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "kernels/status_macros.h"
#include "proto/error_detail.h"
#include "server/wire/decode.h"

namespace fk20 {
namespace {

template <typename Item>
absl::Status CheckBlobSizes(const Request& request, absl::Cord Item::* blob) {
  const auto& items = std::get<std::vector<Item>>(request.items);
  for (size_t i = 0; i < items.size(); ++i) {
    if (const size_t size = (items[i].*blob).size(); size != kBytesPerBlob) {
      const std::string cause = absl::StrFormat("has %d bytes, expected %d", size, kBytesPerBlob);
      return WithBadBlob(absl::InvalidArgumentError(absl::StrCat("blob ", i, " ", cause)),
                         {i, "it " + cause});
    }
  }
  return absl::OkStatus();
}

}  // namespace

RequestParser::RequestParser(const Limits& limits, std::vector<uint32_t> resident_cell_sizes)
    : limits_(limits), cell_sizes_(std::move(resident_cell_sizes)) {}

absl::StatusOr<Request> RequestParser::ParseUnary(Method method, const absl::Cord& message) const {
  FK20_ASSIGN_OR_RETURN(Request request, DecodeRequest(method, message, limits_));
  FK20_RETURN_IF_ERROR(ResolveCells(request));
  // One bad blob fails these calls, so do not let them wait for an engine to find the obvious.
  if (method == Method::kProve) FK20_RETURN_IF_ERROR(CheckBlobSizes(request, &ProveItem::data));
  if (method == Method::kOpen) FK20_RETURN_IF_ERROR(CheckBlobSizes(request, &OpenItem::blob));
  return request;
}

StreamJobRequest RequestParser::ParseStreamJob(const absl::Cord& message) const {
  StreamJobRequest job = DecodeStreamRequest(message, limits_);
  if (!job.request.ok()) return job;
  if (job.request->size() == 0) return {job.id, absl::InvalidArgumentError("the job has no blobs")};
  if (const absl::Status status = ResolveCells(*job.request); !status.ok()) return {job.id, status};
  return job;
}

absl::Status RequestParser::ResolveCells(Request& request) const {
  const auto is_resident = [&](uint32_t size) { return std::ranges::count(cell_sizes_, size) > 0; };
  if (request.cell_size == 0) {
    const bool has_cells = request.outputs.cells || request.outputs.cell_proofs ||
                           request.source == Source::kCells ||
                           std::holds_alternative<std::vector<CellBatch>>(request.items);
    request.cell_size =
        has_cells || is_resident(kDefaultCellSize) ? kDefaultCellSize : cell_sizes_.front();
  }
  if (!is_resident(request.cell_size)) {
    return absl::InvalidArgumentError(
        absl::StrFormat("field_elements_per_cell is %d, but the server has --cell_sizes=%s",
                        request.cell_size, absl::StrJoin(cell_sizes_, ",")));
  }

  const uint32_t cells = CellsPerBlob(request.cell_size);
  std::bitset<kMostCellsPerBlob> seen;
  for (size_t i = 0; i < request.cell_indices.size(); ++i) {
    const uint32_t index = request.cell_indices[i];
    if (index >= cells || seen[index]) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "options.cell_indices[%d] is %d, which is %s", i, index,
          index >= cells ? absl::StrCat("out of range: a blob has ", cells, " cells")
                         : "repeated"));
    }
    seen[index] = true;
  }
  return absl::OkStatus();
}

}  // namespace fk20
