#include "server/operations/blob_request.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "kernels/hash.h"
#include "proto/field_writer.h"
#include "proto/packed.h"
#include "server/operations/self_check.h"

namespace fk20 {
namespace {

absl::Status AddOutput(uint32_t value, Outputs& outputs) {
  if (value == v1::OUTPUT_UNSPECIFIED)
    return absl::InvalidArgumentError("outputs holds OUTPUT_UNSPECIFIED");
  if (!v1::Output_IsValid(static_cast<int>(value))) return UnknownEnum("Output", value);
  outputs.commitment |= value == v1::OUTPUT_COMMITMENT;
  outputs.cell_proofs |= value == v1::OUTPUT_CELL_PROOFS;
  outputs.cells |= value == v1::OUTPUT_CELLS;
  outputs.blob_proof |= value == v1::OUTPUT_BLOB_PROOF;
  return absl::OkStatus();
}

// Whether a check needs the blob, which the input is not.
bool NeedsItsCells(const Outputs& outputs, Source source) {
  return source == Source::kCells || (source == Source::kCoefficients && outputs.blob_proof);
}

}  // namespace

void BlobRequest::ReadOptions(FieldReader& reader) {
  using M = v1::Options;
  const auto outputs = [&](FieldReader& list) {
    list.ForEachUint32([&](uint32_t value) { list.Update(AddOutput(value, outputs_)); });
  };
  const auto indices = [&](FieldReader& list) { ReadCellIndices(list, cell_indices_); };
  reader.Update(ReadFields(reader.Bytes(), "Options", Into(M::kOutputsFieldNumber, outputs),
                           Into(M::kCellIndicesFieldNumber, indices),
                           Into(M::kFieldElementsPerCellFieldNumber, terms_.cell_size),
                           Into(M::kPriorityFieldNumber, terms_.priority)));
}

absl::Status BlobRequest::Complete(const Rules& rules, Source source, Outputs default_outputs) {
  source_ = source;
  if (outputs_ == Outputs{}) outputs_ = default_outputs;
  for (ProveItem& item : items) item.outputs = outputs_;
  // An engine computes either kind of proof for a whole batch if one item asks for it.
  variant = static_cast<uint32_t>(source) << 2 | outputs_.cell_proofs << 1 | outputs_.blob_proof;
  const bool has_cells = outputs_.cells || outputs_.cell_proofs || source == Source::kCells;
  FK20_RETURN_IF_ERROR(terms_.Apply(rules, has_cells, *this));
  return CheckCellIndices();
}

absl::Status BlobRequest::CheckCellIndices() const {
  std::vector<bool> seen(CellsPerBlob(cell_size));
  for (size_t i = 0; i < cell_indices_.size(); ++i) {
    const uint32_t index = cell_indices_[i];
    if (index >= seen.size() || seen[index]) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "options.cell_indices[%d] is %d, which is %s", i, index,
          index < seen.size() ? "repeated"
                              : absl::StrCat("out of range: a blob has ", seen.size(), " cells")));
    }
    seen[index] = true;
  }
  return absl::OkStatus();
}

size_t BlobRequest::BulkReplyBytes() const {
  constexpr size_t kFraming = 18;  // Six tags, three lengths of one byte and three of three.
  const size_t cells = cell_indices_.empty() ? CellsPerBlob(cell_size) : cell_indices_.size();
  size_t each = kFraming;
  if (outputs_.commitment) each += kBytesPerPoint + kBytesPerHash;
  if (outputs_.cell_proofs) each += cells * kBytesPerPoint;
  if (outputs_.cells) each += cells * BytesPerCell(cell_size);
  if (outputs_.blob_proof) each += kBytesPerPoint;
  // Less than a blob's worth of input can only get an error.
  return each * std::ranges::count_if(
                    items, [](const ProveItem& item) { return item.data.size() >= kBytesPerBlob; });
}

BlobRequest::Results BlobRequest::Run(const Site& site, Items batch) const {
  return site.engine.Prove(batch, source_, cell_size, site.urgency);
}

void BlobRequest::AddEvidence(ProveItem& item) const {
  item.outputs.commitment |=
      item.outputs.cell_proofs || item.outputs.blob_proof || item.expected_commitment;
  item.outputs.cells |= NeedsItsCells(item.outputs, source_);
}

absl::StatusOr<size_t> BlobRequest::Check(
    const Site& site, Items batch, std::span<const absl::StatusOr<ProveResult>> results) const {
  Evidence evidence(site, source_, cell_size);
  size_t checked = 0;
  for (size_t i = 0; i < batch.size(); ++i) {
    if (!results[i].ok()) {  // A passing fault could refuse a good blob.
      FK20_ASSIGN_OR_RETURN(const auto again, Run(site, batch.subspan(i, 1)));
      if (again.front().status() == results[i].status()) continue;
      return SelfCheckFailure("the engine gave a blob two different answers");
    }
    const ProveItem& item = batch[i];
    const ProveResult& result = *results[i];
    if (item.outputs.cells) FK20_RETURN_IF_ERROR(evidence.CheckCells(result.cells, item));
    if (item.expected_commitment.value_or(result.commitment) != result.commitment) {
      return SelfCheckFailure("the engine accepted another blob's commitment");
    }
    const absl::Cord blob =
        NeedsItsCells(item.outputs, source_)
            ? absl::MakeCordFromExternal(std::string_view(result.cells).substr(0, kBytesPerBlob),
                                         [] {})
            : item.data;
    if (item.outputs.commitment) {
      evidence.AddCommitment(source_ == Source::kCells ? blob : item.data, result.commitment,
                             result.cell_proofs);
    }
    if (item.outputs.blob_proof) {
      evidence.AddBlobProof(blob, result.commitment,
                            item.challenge_commitment.value_or(result.commitment),
                            result.blob_proof);
    }
    ++checked;
  }
  FK20_RETURN_IF_ERROR(evidence.Verify());
  return checked;
}

// Cells and proofs are moved, never copied.
Answer BlobRequest::Encode(absl::StatusOr<ProveResult> result) const {
  FK20_RETURN_IF_ERROR(result.status());
  using M = v1::BlobResult;
  FieldWriter writer;
  if (outputs_.commitment) {
    writer.Bytes(M::kCommitmentFieldNumber, result->commitment)
        .Bytes(M::kVersionedHashFieldNumber, VersionedHash(result->commitment));
  }
  if (outputs_.cell_proofs) {
    writer.Bytes(M::kCellProofsFieldNumber,
                 Select(std::move(result->cell_proofs), kBytesPerPoint, cell_indices_));
  }
  if (outputs_.cells) {
    writer.Bytes(M::kCellsFieldNumber,
                 Select(std::move(result->cells), BytesPerCell(cell_size), cell_indices_));
  }
  if (outputs_.blob_proof) writer.Bytes(M::kBlobProofFieldNumber, std::move(result->blob_proof));
  return writer.Finish();
}

}  // namespace fk20
