// fk20 prove and fk20 recover.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cells.h"
#include "client/cli/clients.h"
#include "client/cli/commands.h"
#include "client/cli/job.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using client::BlobResult;
using client::CallOptions;
using formats::ToHex;

// One object, which `verify` and `recover` can read: it holds the blob, or else cells.
std::string JsonRow(const Entry& entry, const BlobResult& result, const CallOptions& options) {
  std::string row = "{" + SourceMembers(entry);
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) absl::StrAppend(&row, ", \"", name, "\": \"", ToHex(value), "\"");
  };
  const auto add_list = [&](std::string_view name, std::string_view packed, size_t entry_bytes) {
    if (packed.empty()) return;
    absl::StrAppend(&row, ", \"", name, "\": [");
    for (size_t at = 0; at < packed.size(); at += entry_bytes) {
      absl::StrAppend(&row, at ? ", \"" : "\"", ToHex(packed.substr(at, entry_bytes)), "\"");
    }
    row += "]";
  };
  add("commitment", result.commitment);
  add("versioned_hash", result.versioned_hash);
  add("blob_proof", result.blob_proof);
  if (options.cell_size != kDefaultCellSize) {
    absl::StrAppend(&row, ", \"field_elements_per_cell\": ", options.cell_size);
  }
  if (!options.cell_indices.empty()) {
    absl::StrAppend(&row, ", \"cell_indices\": [", absl::StrJoin(options.cell_indices, ", "), "]");
  }
  add_list("cell_proofs", result.cell_proofs, kBytesPerPoint);
  add_list("cells", result.cells, BytesPerCell(options.cell_size));
  if (result.cells.empty()) add("blob", std::string(entry.record.blob));
  return row + "}";
}

std::string TextRow(const Entry& entry, const BlobResult& result, const CallOptions& options) {
  std::string row = entry.Place() + "\n";
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) absl::StrAppendFormat(&row, "  %-16s%s\n", name, ToHex(value));
  };
  add("commitment", result.commitment);
  add("versioned hash", result.versioned_hash);
  add("blob proof", result.blob_proof);
  const std::vector<uint32_t> indices =
      client::IndicesOrAll(options.cell_indices, options.cell_size);
  if (const std::string_view proofs = result.cell_proofs; !proofs.empty()) {
    add(absl::StrCat("cell proof ", indices.front()), proofs.substr(0, kBytesPerPoint));
    if (indices.size() > 2) absl::StrAppendFormat(&row, "  ... %d more\n", indices.size() - 2);
    if (indices.size() > 1) {
      add(absl::StrCat("cell proof ", indices.back()),
          proofs.substr(proofs.size() - kBytesPerPoint));
    }
  }
  if (!result.cells.empty()) absl::StrAppendFormat(&row, "  %-16s%d\n", "cells", indices.size());
  return row;
}

using Compute = client::Client::Result<BlobResult> (*)(const client::Client&,
                                                       std::span<const Entry>, const CallOptions&);

client::Client::Result<BlobResult> ProveBatch(const client::Client& client,
                                              std::span<const Entry> batch,
                                              const CallOptions& options) {
  std::vector<absl::Cord> blobs;
  for (const Entry& entry : batch) {
    if (entry.record.blob.empty()) {
      return entry.Blame(formats::BadInput("it holds only some cells; use fk20 recover"));
    }
    blobs.push_back(entry.record.blob);
  }
  return client.Prove(blobs, options);
}

// A blob is the first half of its cells, so it will do for them.
client::Client::Result<BlobResult> RecoverBatch(const client::Client& client,
                                                std::span<const Entry> batch,
                                                const CallOptions& options) {
  const size_t cell_bytes = BytesPerCell(options.cell_size);
  std::vector<client::PartialBlob> blobs;
  for (const Entry& entry : batch) {
    const formats::Record& record = entry.record;
    client::PartialBlob& blob = blobs.emplace_back();
    blob.commitment = record.commitment;
    blob.cells = record.blob;
    for (uint32_t i = 0; i < record.blob.size() / cell_bytes; ++i) blob.cell_indices.push_back(i);
    for (const auto& [index, cell] : record.cells) {
      if (index * cell_bytes >= record.blob.size()) {
        blob.cell_indices.push_back(index);
        blob.cells.Append(cell);
      } else if (record.blob.Subcord(index * cell_bytes, cell_bytes) != cell) {
        return entry.Blame(formats::BadInput("cell %d differs from the blob", index));
      }
    }
  }
  return client.Recover(blobs, options);
}

absl::Status Run(const Settings& settings, Compute compute, Outputs default_outputs) {
  const bool recovering = compute == RecoverBatch;
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Job> job, Job::Start(settings));
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Clients> clients, Clients::Create(settings));
  const auto work = [&](std::span<const Entry> batch) -> absl::StatusOr<std::vector<std::string>> {
    CallOptions options = settings.call;
    if (options.outputs == Outputs{}) options.outputs = default_outputs;
    const auto has_cells = [](const Entry& entry) { return !entry.record.cells.empty(); };
    if (recovering && std::ranges::any_of(batch, has_cells)) {
      options.cell_size = batch[0].record.cell_size;
    }
    FK20_ASSIGN_OR_RETURN(const std::vector<BlobResult> results,
                          clients->Take(compute(clients->For(options.cell_size), batch, options)));
    std::vector<std::string> rows;
    for (size_t i = 0; i < batch.size(); ++i) {
      rows.push_back((settings.json ? JsonRow : TextRow)(batch[i], results[i], options));
    }
    return rows;
  };
  FK20_RETURN_IF_ERROR(job->MapBlobs(/*with_claims=*/recovering, work));
  if (!settings.json) {
    FK20_RETURN_IF_ERROR(job->Write(absl::StrCat(recovering ? "Recovered " : "Proved ",
                                                 job->Tally(), " ", clients->Origins(), ".\n"),
                                    0));
  }
  return job->Commit();
}

}  // namespace

absl::Status Prove(const Settings& settings) {
  return Run(settings, ProveBatch, {.commitment = true, .cell_proofs = true});
}

absl::Status Recover(const Settings& settings) {
  return Run(settings, RecoverBatch, {.commitment = true, .cell_proofs = true, .cells = true});
}

}  // namespace fk20::cli
