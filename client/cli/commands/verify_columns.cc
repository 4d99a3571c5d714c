// The part of finding.h that checks data columns.
#include "absl/strings/str_cat.h"
#include "client/cli/commands/finding.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::BadInput;
using formats::Column;
using formats::kBytesPerColumnCell;

constexpr std::string_view kFalseProof = "a cell proof is false";
constexpr std::string_view kOtherCommitment = "the commitment is not the block's";

const std::string& CommitmentsOf(const Column& column) {
  return column.commitments.empty() ? column.block_commitments : column.commitments;
}

CellBatch ClaimsOf(const Column& column) {
  return {.commitments = absl::Cord(CommitmentsOf(column)),
          .cell_indices = std::vector<uint32_t>(column.blobs(), column.index),
          .cells = absl::Cord(column.cells),
          .proofs = absl::Cord(column.proofs)};
}

// For each blob, its cells in these columns.
std::vector<CellBatch> ClaimsByBlob(std::span<const Column* const> columns, size_t blobs) {
  std::vector<CellBatch> batches(blobs);
  for (size_t blob = 0; blob < blobs; ++blob) {
    const auto entry = [&](std::string_view packed, size_t bytes) {
      return packed.substr(blob * bytes, bytes);
    };
    for (const Column* column : columns) {
      batches[blob].commitments.Append(entry(CommitmentsOf(*column), kBytesPerPoint));
      batches[blob].cell_indices.push_back(column->index);
      batches[blob].cells.Append(entry(column->cells, kBytesPerColumnCell));
      batches[blob].proofs.Append(entry(column->proofs, kBytesPerPoint));
    }
  }
  return batches;
}

absl::StatusOr<std::vector<Verdict>> Judge(Job& job, std::span<const CellBatch> batches) {
  Clients& clients = job.clients();
  return clients.Take(clients.For(kDefaultCellSize).VerifyCells(batches, job.call_options()));
}

}  // namespace

absl::StatusOr<std::vector<Verdict>> JudgeColumns(Job& job, std::span<const Column> columns) {
  std::vector<CellBatch> claims;
  for (const Column& column : columns) claims.push_back(ClaimsOf(column));
  return Judge(job, claims);
}

absl::StatusOr<Rows> VerifyColumns(Job& job, const ColumnBlock& block) {
  const Column& first = block.columns[0];
  if (CommitmentsOf(first).empty()) {
    return BadInput(
        "%s: its columns carry no commitments; give their block or its bid as another file, or as "
        "--commitments",
        block.files[0]);
  }
  for (size_t i = 0; i < block.columns.size(); ++i) {
    const Column& column = block.columns[i];
    if (column.proofs.empty()) {
      return BadInput("%s: column %d has no proofs", block.files[i], column.index);
    }
  }
  FK20_ASSIGN_OR_RETURN(const std::vector<Verdict> by_column, JudgeColumns(job, block.columns));

  const bool json = job.settings().json;
  const bool has_both = !first.commitments.empty() && !first.block_commitments.empty();
  Rows rows;
  std::vector<const Column*> invalid;
  for (size_t i = 0; i < block.columns.size(); ++i) {
    Finding finding;
    if (has_both) {
      finding.Expect(first.commitments == first.block_commitments, "commitments", kOtherCommitment);
    }
    finding.Judge(by_column[i], absl::StrCat(first.blobs(), " cell proofs"), kFalseProof);
    rows.push_back(finding.ColumnRow(block.files[i], block.columns[i], json));
    if (by_column[i].kind != Verdict::Kind::kValid) invalid.push_back(&block.columns[i]);
  }

  // A false column may be true of all the blobs but one.
  std::vector<Verdict> by_blob(first.blobs(), {.kind = Verdict::Kind::kValid});
  if (!invalid.empty()) {
    FK20_ASSIGN_OR_RETURN(by_blob, Judge(job, ClaimsByBlob(invalid, first.blobs())));
  }
  for (size_t blob = 0; blob < first.blobs(); ++blob) {
    const Entry entry = block.EntryAt(blob);
    Finding finding;
    if (has_both) {
      finding.Expect(entry.record().other_commitments.empty(), "commitment", kOtherCommitment);
    }
    if (const formats::Record& record = entry.record(); !record.versioned_hash.empty()) {
      finding.Expect(record.versioned_hash == VersionedHash(record.commitment), "versioned hash",
                     "the versioned hash is not the blob's");
    }
    finding.Judge(by_blob[blob], absl::StrCat(block.columns.size(), " cell proofs"), kFalseProof);
    rows.push_back(finding.BlobRow(entry, json));
  }
  return rows;
}

}  // namespace fk20::cli
