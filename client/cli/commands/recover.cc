// fk20 recover.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/cells.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/finding.h"
#include "client/cli/commands/results.h"
#include "client/cli/job/job.h"
#include "client/errors.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using client::BlobResult;
using client::CallOptions;
using formats::BadInput;
using formats::Record;
using Results = std::vector<absl::StatusOr<BlobResult>>;

absl::Status CheckRecoverable(const Entry& entry) {
  const Record& record = entry.record();
  if (entry.draft.evaluation) return BadInput("it is an opening; use fk20 verify");
  const size_t cell_bytes = BytesPerCell(record.cell_size),
               half = CellsPerBlob(record.cell_size) / 2;
  if (record.blob.empty() && record.cells.size() < half) {
    return BadInput("it has %d cells, and recovery needs at least %d", record.cells.size(), half);
  }
  for (const auto& [index, cell] : record.cells) {
    if (index * cell_bytes < record.blob.size() &&
        record.blob.Subcord(index * cell_bytes, cell_bytes) != cell) {
      return BadInput("cell %d differs from the blob", index);
    }
  }
  return absl::OkStatus();
}

// A blob is the first half of its cells, so it will do for them.
client::PartialBlob CellsOf(const Record& record, uint32_t cell_size) {
  const size_t cell_bytes = BytesPerCell(cell_size);
  client::PartialBlob blob{.cells = record.blob};
  for (uint32_t i = 0; i < record.blob.size() / cell_bytes; ++i) blob.cell_indices.push_back(i);
  std::string rest;
  for (const auto& [index, cell] : record.cells) {
    if (index * cell_bytes < record.blob.size()) continue;
    blob.cell_indices.push_back(index);
    rest += cell;
  }
  blob.cells.Append(std::move(rest));
  return blob;
}

// Exactly half of the cells always give some blob. Only the file's claims can tell it is the wrong
// one, so each is compared with what was computed.
absl::Status CheckClaims(const Record& record, const BlobResult& result, uint32_t cell_size) {
  const auto differs = [](const std::string& claim, std::string_view truth) {
    return !claim.empty() && claim != truth;
  };
  const auto refusal = [](std::string_view what) {
    return FalseClaim(absl::StrCat("the recovered blob does not match the given ", what));
  };
  if (differs(record.commitment, result.commitment) || !record.other_commitments.empty()) {
    return refusal("commitment");
  }
  if (differs(record.versioned_hash, result.versioned_hash) ||
      !record.other_versioned_hashes.empty()) {
    return refusal("versioned hash");
  }
  if (differs(record.blob_proof, result.blob_proof)) return refusal("blob proof");
  if (record.cell_size != cell_size) return absl::OkStatus();  // It came as a whole blob.
  for (const auto& [index, proof] : record.cell_proofs) {
    if (result.cell_proofs.compare(index * kBytesPerPoint, kBytesPerPoint, proof) != 0) {
      return refusal(absl::StrCat("proof of cell ", index));
    }
  }
  return absl::OkStatus();
}

// What `options` asks for, of each blob.
absl::StatusOr<Results> Compute(Job& job, std::span<const Entry> entries,
                                const CallOptions& options) {
  FK20_RETURN_IF_ERROR(client::CheckCellIndices(options.cell_indices, options.cell_size));
  CallOptions wider = options;
  std::vector<client::PartialBlob> blobs;
  std::vector<size_t> owners;
  for (const Entry& entry : entries) {
    const Record& record = entry.record();
    wider.outputs.commitment |= !record.commitment.empty() || !record.versioned_hash.empty();
    wider.outputs.blob_proof |= !record.blob_proof.empty();
    wider.outputs.cell_proofs |= !record.cell_proofs.empty();
    owners.push_back(blobs.size());
    blobs.push_back(CellsOf(record, options.cell_size));
  }
  wider.cell_indices.clear();

  // Only the engine can tell that no blob has all of some cells, and that fails the whole call.
  Results results(entries.size());
  const client::Client client = job.clients().For(options.cell_size);
  while (!blobs.empty()) {
    auto computed = job.clients().Take(client.Recover(blobs, wider));
    for (size_t i = 0; computed.ok() && i < blobs.size(); ++i) {
      const Entry& entry = entries[owners[i]];
      const absl::Status claims = CheckClaims(entry.record(), (*computed)[i], options.cell_size);
      Trim((*computed)[i], options);
      results[owners[i]] = std::move((*computed)[i]);
      if (!claims.ok()) results[owners[i]] = entry.Blame(claims);
    }
    if (computed.ok()) break;
    const std::optional<client::BlobError> bad = client::ParseBlobError(computed.status());
    if (!bad || bad->index >= blobs.size()) return computed.status();
    const size_t owner = owners[bad->index];
    results[owner] = entries[owner].Blame(absl::InvalidArgumentError(bad->cause));
    blobs.erase(blobs.begin() + bad->index);
    owners.erase(owners.begin() + bad->index);
  }
  return results;
}

absl::StatusOr<Rows> RecoverBatch(Job& job, std::span<const Entry> batch) {
  const Settings& settings = job.settings();
  CallOptions options = job.call_options();
  if (options.outputs == Outputs{}) {
    options.outputs = {.commitment = true, .cell_proofs = true, .cells = !settings.no_blobs};
  }
  if (std::ranges::any_of(batch,
                          [](const Entry& entry) { return !entry.record().cells.empty(); })) {
    options.cell_size = batch[0].record().cell_size;
  }
  FK20_ASSIGN_OR_RETURN(const Results results, Compute(job, batch, options));
  Rows rows;
  for (size_t i = 0; i < batch.size(); ++i) {
    rows.push_back(results[i].ok()
                       ? absl::StatusOr<Row>(ResultRow(batch[i], *results[i],
                                                       batch[i].record().blob, options, settings))
                       : results[i].status());
  }
  return rows;
}

// Those that --cell_indices names, or else those that some blob lacks.
std::vector<uint32_t> WantedColumns(std::span<const Entry> block, const Settings& settings) {
  if (!settings.call.cell_indices.empty()) return settings.call.cell_indices;
  std::vector<uint32_t> indices = client::IndicesOrAll({}, kDefaultCellSize);
  std::erase_if(indices, [&](uint32_t index) {
    return std::ranges::all_of(
        block, [&](const Entry& entry) { return entry.record().cells.contains(index); });
  });
  return indices;
}

absl::StatusOr<Rows> RecoverBlock(Job& job, std::span<const Entry> block) {
  const Settings& settings = job.settings();
  CallOptions options = BlockOptions(job.call_options(), settings);
  options.cell_size = block[0].record().cell_size;
  for (const Entry& entry : block) {
    const uint32_t size = entry.record().cell_size;
    if (size == (settings.emit == Emit::kColumns ? kDefaultCellSize : options.cell_size)) continue;
    return entry.Blame(BadInput("--emit cannot take its cells of %d elements", size));
  }
  FK20_ASSIGN_OR_RETURN(Results computed, Compute(job, block, options));
  std::vector<BlobResult> results;
  for (absl::StatusOr<BlobResult>& result : computed) {
    FK20_ASSIGN_OR_RETURN(results.emplace_back(), std::move(result));
  }
  return Rows{BlockRow(block, results, WantedColumns(block, settings), settings)};
}

absl::StatusOr<Rows> RecoverColumns(Job& job, const ColumnBlock& block) {
  const formats::Column& first = block.columns[0];
  if (block.columns.size() < formats::kColumns / 2) {
    return BadInput(
        "%s: there are %d columns of %s, and recovery needs at least %d", block.files[0],
        block.columns.size(),
        first.block.slot ? absl::StrCat("the block at slot ", *first.block.slot) : "its block",
        formats::kColumns / 2);
  }
  std::vector<Entry> entries;
  for (size_t blob = 0; blob < first.blobs(); ++blob) {
    Record& record = entries.emplace_back(block.EntryAt(blob)).draft.record;
    for (const formats::Column& column : block.columns) {
      constexpr size_t kCellBytes = formats::kBytesPerColumnCell;
      record.cells[column.index] = column.cells.substr(blob * kCellBytes, kCellBytes);
      if (column.proofs.empty()) continue;
      record.cell_proofs[column.index] =
          column.proofs.substr(blob * kBytesPerPoint, kBytesPerPoint);
    }
  }
  return (job.settings().emit == Emit::kResults ? RecoverBatch : RecoverBlock)(job, entries);
}

}  // namespace

absl::Status Recover(const Settings& settings) {
  const bool by_block = settings.emit != Emit::kResults;
  if (by_block) {
    FK20_RETURN_IF_ERROR(client::CheckCellIndices(settings.call.cell_indices, kDefaultCellSize));
  }
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Job> job, Job::Start(settings));
  Work work{.check = CheckRecoverable,
            .columns = std::bind_front(RecoverColumns, std::ref(*job)),
            .judge_columns = std::bind_front(JudgeColumns, std::ref(*job)),
            .summary = job->Summary("Recovered")};
  (by_block ? work.block : work.batch) =
      std::bind_front(by_block ? RecoverBlock : RecoverBatch, std::ref(*job));
  return job->Run(work);
}

}  // namespace fk20::cli
