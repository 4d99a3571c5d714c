// fk20 prove and fk20 open.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cells.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/results.h"
#include "client/cli/job/job.h"
#include "client/formats/text.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using client::BlobResult;
using client::CallOptions;
using formats::ToHex;

// Only a blob from a node comes with a commitment, which is its block's, and is checked.
absl::StatusOr<std::vector<BlobResult>> Compute(Job& job, std::span<const Entry> entries,
                                                CallOptions options) {
  std::vector<absl::Cord> blobs;
  for (const Entry& entry : entries) blobs.push_back(entry.record().blob);
  options.outputs.commitment |= !job.settings().beacon.empty();
  return job.clients().Take(job.clients().For(options.cell_size).Prove(blobs, options));
}

absl::Status CheckCommitment(const Entry& entry, const BlobResult& result) {
  const formats::Record& record = entry.record();
  if (record.commitment.empty() ||
      (record.commitment == result.commitment && record.other_commitments.empty())) {
    return absl::OkStatus();
  }
  return entry.Blame(FalseClaim("it does not match its block's commitment"));
}

absl::StatusOr<Rows> ProveBatch(Job& job, std::span<const Entry> batch) {
  const Settings& settings = job.settings();
  CallOptions options = job.call_options();
  if (options.outputs == Outputs{}) options.outputs = {.commitment = true, .cell_proofs = true};
  // The JSON has the blob, which for coefficients is the first half of the cells.
  const bool needs_blob =
      options.coefficients && settings.json && !settings.no_blobs && !options.outputs.cells;
  CallOptions wider = options;
  if (needs_blob) {
    wider.outputs.cells = true;
    wider.cell_indices.clear();
  }
  FK20_ASSIGN_OR_RETURN(std::vector<BlobResult> results, Compute(job, batch, wider));
  Rows rows;
  for (size_t i = 0; i < batch.size(); ++i) {
    if (absl::Status status = CheckCommitment(batch[i], results[i]); !status.ok()) {
      rows.emplace_back(std::move(status));
      continue;
    }
    if (!options.outputs.commitment) results[i].commitment = results[i].versioned_hash = "";
    absl::Cord blob = batch[i].record().blob;
    if (needs_blob) {
      blob = results[i].cells.substr(0, kBytesPerBlob);
      Trim(results[i], options);
    }
    rows.push_back(ResultRow(batch[i], results[i], blob, options, settings));
  }
  return rows;
}

absl::StatusOr<Rows> ProveBlock(Job& job, std::span<const Entry> block) {
  const Settings& settings = job.settings();
  FK20_ASSIGN_OR_RETURN(const std::vector<BlobResult> results,
                        Compute(job, block, BlockOptions(job.call_options(), settings)));
  for (size_t i = 0; i < block.size(); ++i)
    FK20_RETURN_IF_ERROR(CheckCommitment(block[i], results[i]));
  return Rows{BlockRow(block, results,
                       client::IndicesOrAll(settings.call.cell_indices, kDefaultCellSize),
                       settings)};
}

Row OpeningRow(const Entry& entry, const Opening& opening, bool json) {
  const std::string hash = VersionedHash(opening.commitment);
  if (json) {
    return {absl::StrFormat(R"({%s, "commitment": "%s", "versioned_hash": "%s", "point": "%s", )"
                            R"("value": "%s", "proof": "%s"})",
                            entry.SourceMembers(), ToHex(opening.commitment), ToHex(hash),
                            ToHex(opening.point), ToHex(opening.value), ToHex(opening.proof))};
  }
  return {
      absl::StrFormat("%s\n  commitment      %s\n  versioned hash  %s\n  point           %s\n"
                      "  value           %s\n  proof           %s\n",
                      entry.Place(), ToHex(opening.commitment), ToHex(hash), ToHex(opening.point),
                      ToHex(opening.value), ToHex(opening.proof))};
}

absl::StatusOr<Rows> OpenBatch(Job& job, std::span<const Entry> batch) {
  std::vector<OpenItem> items;
  for (const Entry& entry : batch) items.push_back({entry.record().blob, job.settings().point});
  FK20_ASSIGN_OR_RETURN(
      const std::vector<Opening> openings,
      job.clients().Take(job.clients().For(kDefaultCellSize).Open(items, job.call_options())));
  Rows rows;
  for (size_t i = 0; i < batch.size(); ++i) {
    rows.push_back(OpeningRow(batch[i], openings[i], job.settings().json));
  }
  return rows;
}

}  // namespace

absl::Status Prove(const Settings& settings) {
  FK20_RETURN_IF_ERROR(
      client::CheckCellIndices(settings.call.cell_indices, settings.call.cell_size));
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Job> job, Job::Start(settings));
  Work work{.with_claims = false, .check = &Entry::ExpectBlob, .summary = job->Summary("Proved")};
  if (settings.emit == Emit::kResults) {
    work.batch = std::bind_front(ProveBatch, std::ref(*job));
  } else {
    work.block = std::bind_front(ProveBlock, std::ref(*job));
  }
  return job->Run(work);
}

absl::Status Open(const Settings& settings) {
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Job> job, Job::Start(settings));
  return job->Run({.with_claims = false,
                   .check = &Entry::ExpectBlob,
                   .batch = std::bind_front(OpenBatch, std::ref(*job)),
                   .summary = job->Summary("Opened")});
}

}  // namespace fk20::cli
