#include "client/client.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cells.h"
#include "client/errors.h"
#include "kernels/status_macros.h"

namespace fk20::client {
namespace {

template <typename... Args>
absl::Status Invalid(const absl::FormatSpec<Args...>& format, const Args&... args) {
  return absl::InvalidArgumentError(absl::StrFormat(format, args...));
}

absl::Status CheckCellSize(uint32_t cell_size) {
  if (std::ranges::find(kCellSizes, cell_size) != kCellSizes.end()) return absl::OkStatus();
  return Invalid("the cell size is %d, expected one of %s", cell_size,
                 absl::StrJoin(kCellSizes, ", "));
}

// Checks the options of Prove and Recover, and fills in the outputs if there are none.
absl::Status Complete(CallOptions& options, Outputs default_outputs) {
  if (options.outputs == Outputs{}) options.outputs = default_outputs;
  FK20_RETURN_IF_ERROR(CheckCellSize(options.cell_size));
  return CheckCellIndices(options.cell_indices, options.cell_size);
}

// The specification wants the cells in ascending order.
absl::StatusOr<ProveItem> SortCells(const PartialBlob& blob, const CallOptions& options) {
  const size_t count = blob.cell_indices.size();
  const size_t cell_bytes = BytesPerCell(options.cell_size);
  FK20_RETURN_IF_ERROR(CheckCellIndices(blob.cell_indices, options.cell_size));
  if (blob.cells.size() != count * cell_bytes) {
    return Invalid("the cells have %d bytes, expected %d for %d cell indices", blob.cells.size(),
                   count * cell_bytes, count);
  }
  ProveItem item{.outputs = options.outputs};
  if (!blob.commitment.empty()) item.expected_commitment = blob.commitment;
  if (std::ranges::is_sorted(blob.cell_indices)) {  // Cutting the cells up would slow the sending.
    item.cell_indices = blob.cell_indices;
    item.data = blob.cells;
    return item;
  }

  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return blob.cell_indices[i]; });
  for (const size_t i : order) {
    item.cell_indices.push_back(blob.cell_indices[i]);
    item.data.Append(blob.cells.Subcord(i * cell_bytes, cell_bytes));
  }
  return item;
}

}  // namespace

absl::Status CheckCellIndices(std::span<const uint32_t> indices, uint32_t cell_size) {
  std::vector<bool> seen(CellsPerBlob(cell_size));
  for (const uint32_t index : indices) {
    if (index >= seen.size()) {
      return Invalid("cell index %d is out of range: a blob has %d cells", index, seen.size());
    }
    if (seen[index]) return Invalid("cell index %d is repeated", index);
    seen[index] = true;
  }
  return absl::OkStatus();
}

Backend::Result<Verdict> Backend::VerifyCellProofs(std::span<const ProvedBlob> blobs,
                                                   const CallOptions& options) {
  CallOptions extend = options;
  extend.outputs = {.cells = true};
  extend.cell_indices.clear();
  extend.coefficients = false;
  std::vector<Verdict> verdicts(blobs.size());
  std::vector<size_t> owners(blobs.size());
  std::iota(owners.begin(), owners.end(), 0);
  std::vector<ProveItem> items;
  for (const ProvedBlob& blob : blobs) items.push_back({blob.blob, {}, extend.outputs});

  // A bad blob fails the computation, and must have a verdict instead.
  Result<BlobResult> extended = Compute(items, Source::kBlob, extend);
  for (std::optional<BlobError> bad;
       (bad = ParseBlobError(extended.status())) && bad->index < items.size();) {
    verdicts[owners[bad->index]] = {Verdict::Kind::kMalformed, bad->cause};
    owners.erase(owners.begin() + bad->index);
    items.erase(items.begin() + bad->index);
    extended = Compute(items, Source::kBlob, extend);
  }
  FK20_RETURN_IF_ERROR(extended.status());

  std::vector<CellBatch> batches;
  for (size_t i = 0; i < owners.size(); ++i) {
    const ProvedBlob& blob = blobs[owners[i]];
    // The first half is the caller's own bytes, so no fault can get another blob verified.
    std::string& cells = extended->results[i].cells;
    cells.replace(0, kBytesPerBlob, std::string(blob.blob));
    batches.push_back(CellsOfOneBlob(blob.commitment, IndicesOrAll({}, options.cell_size), cells,
                                     blob.cell_proofs));
  }
  FK20_ASSIGN_OR_RETURN(Reply<Verdict> reply, VerifyCells(batches, options));
  for (size_t i = 0; i < owners.size(); ++i) verdicts[owners[i]] = std::move(reply.results[i]);
  reply.results = std::move(verdicts);
  return reply;
}

Client::Result<BlobResult> Client::Prove(std::span<const absl::Cord> blobs,
                                         CallOptions options) const {
  FK20_RETURN_IF_ERROR(Complete(options, {.commitment = true, .cell_proofs = true}));
  const std::vector<std::string>& commitments = options.challenge_commitments;
  if (!commitments.empty() && commitments.size() != blobs.size()) {
    return Invalid("there are %d challenge commitments for %d blobs", commitments.size(),
                   blobs.size());
  }
  std::vector<ProveItem> items;
  items.reserve(blobs.size());
  for (size_t i = 0; i < blobs.size(); ++i) {
    if (blobs[i].size() != kBytesPerBlob) {
      return BlameBlob(i, Invalid("it has %d bytes, expected %d", blobs[i].size(), kBytesPerBlob));
    }
    items.push_back({.data = blobs[i], .outputs = options.outputs});
    if (!commitments.empty()) items.back().challenge_commitment = commitments[i];
  }
  const Source source = options.coefficients ? Source::kCoefficients : Source::kBlob;
  return backend_->Compute(items, source, options);
}

Client::Result<BlobResult> Client::Recover(std::span<const PartialBlob> blobs,
                                           CallOptions options) const {
  FK20_RETURN_IF_ERROR(Complete(options, {.cell_proofs = true, .cells = true}));
  std::vector<ProveItem> items;
  items.reserve(blobs.size());
  for (const PartialBlob& blob : blobs) {
    absl::StatusOr<ProveItem> item = SortCells(blob, options);
    if (!item.ok()) return BlameBlob(items.size(), item.status());
    items.push_back(*std::move(item));
  }
  return backend_->Compute(items, Source::kCells, options);
}

Client::Result<Verdict> Client::VerifyCells(std::span<const CellBatch> batches,
                                            const CallOptions& options) const {
  FK20_RETURN_IF_ERROR(CheckCellSize(options.cell_size));
  return backend_->VerifyCells(batches, options);
}

Client::Result<Verdict> Client::VerifyCellProofs(std::span<const ProvedBlob> blobs,
                                                 const CallOptions& options) const {
  FK20_RETURN_IF_ERROR(CheckCellSize(options.cell_size));
  return backend_->VerifyCellProofs(blobs, options);
}

}  // namespace fk20::client
