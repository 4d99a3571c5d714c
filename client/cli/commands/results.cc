#include "client/cli/commands/results.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cells.h"
#include "client/formats/columns.h"
#include "client/formats/ssz.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using client::BlobResult;
using client::CallOptions;
using formats::BadInput;
using formats::Form;
using formats::ToHex;

std::string JsonRow(const Entry& entry, const BlobResult& result, absl::Cord blob,
                    const CallOptions& options) {
  std::string row = "{" + entry.SourceMembers();
  row.reserve(1024 + 3 * result.cell_proofs.size() + 2 * (result.cells.size() + blob.size()));
  const auto add = [&](std::string_view name, std::string_view value) {
    if (value.empty()) return;
    absl::StrAppend(&row, ", \"", name, "\": \"0x", absl::BytesToHexString(value), "\"");
  };
  const auto add_list = [&](std::string_view name, std::string_view packed, size_t entry_bytes) {
    if (packed.empty()) return;
    absl::StrAppend(&row, ", \"", name, "\": ", formats::ToHexList(packed, entry_bytes));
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
  add("blob", blob.Flatten());
  row += "}";
  return row;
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

// A column has a cell of every blob in the block's order, which sidecars state.
absl::StatusOr<std::vector<size_t>> BlockOrder(std::span<const Entry> entries) {
  std::vector<size_t> order(entries.size());
  std::iota(order.begin(), order.end(), 0);
  const auto position = [&](size_t i) { return entries[i].draft.position.value_or(i); };
  std::ranges::stable_sort(order, {}, position);
  const uint64_t count = entries[0].draft.block_blobs.value_or(entries.size());
  for (size_t i = 0; i < std::max<uint64_t>(count, order.size()); ++i) {
    if (i < count && i < order.size() && position(order[i]) == i) continue;
    return BadInput(
        "%s: columns need each of the block's blobs once, and %d is missing or repeated",
        entries[0].file, i);
  }
  return order;
}

// What comes from a node keeps its block's commitments, so that it can be verified without one.
// These are more members, for the start of the reply's object.
std::string BlockMembers(std::span<const Entry> entries, std::string_view commitments) {
  if (commitments.empty()) return "";
  return absl::StrFormat(R"("slot": "%d", "blob_kzg_commitments": %s, )", *entries[0].slot,
                         formats::ToHexList(commitments, kBytesPerPoint));
}

Row BlobsRow(std::span<const Entry> entries, std::span<const BlobResult> results,
             std::string_view commitments, bool binary) {
  std::string blobs;
  for (const BlobResult& result : results) blobs.append(result.cells, 0, kBytesPerBlob);
  if (!binary) {
    blobs = absl::StrCat("{", BlockMembers(entries, commitments),
                         "\"data\": ", formats::ToHexList(blobs, kBytesPerBlob), "}\n");
  } else if (!commitments.empty()) {
    blobs = formats::WriteSszBundle(commitments, "", blobs);
  }
  return {.bytes = std::move(blobs), .blobs = results.size(), .is_binary = binary};
}

}  // namespace

Row ResultRow(const Entry& entry, const BlobResult& result, const absl::Cord& blob,
              const CallOptions& options, const Settings& settings) {
  if (!settings.json) return {TextRow(entry, result, options)};
  const bool with_blob = result.cells.empty() && !settings.no_blobs;
  return {JsonRow(entry, result, with_blob ? blob : absl::Cord(), options)};
}

CallOptions BlockOptions(CallOptions options, const Settings& settings) {
  const bool columns = settings.emit == Emit::kColumns;
  options.outputs = {.commitment = columns, .cell_proofs = columns, .cells = true};
  options.cell_indices.clear();
  return options;
}

absl::StatusOr<Row> BlockRow(std::span<const Entry> entries, std::span<const BlobResult> results,
                             std::span<const uint32_t> indices, const Settings& settings) {
  const formats::Draft& first = entries[0].draft;
  const bool came_as_ssz = first.form == Form::kSsz && first.block.slot;
  const bool binary = settings.binary || (came_as_ssz && !settings.json);
  // Bundles cannot follow each other in a stream, as raw blobs can.
  std::string commitments;
  if (!settings.beacon.empty() && !(binary && settings.output_dir.empty())) {
    for (const Entry& entry : entries) commitments += entry.record().commitment;
  }
  if (settings.emit == Emit::kBlobs) return BlobsRow(entries, results, commitments, binary);

  FK20_ASSIGN_OR_RETURN(const std::vector<size_t> order, BlockOrder(entries));
  std::vector<formats::Column> columns;
  for (const uint32_t index : indices) {
    formats::Column& column = columns.emplace_back(formats::Column{
        .index = index, .block = settings.block.slot ? settings.block : first.block});
    for (const size_t blob : order) {
      constexpr size_t kCellBytes = formats::kBytesPerColumnCell;
      column.cells.append(results[blob].cells, index * kCellBytes, kCellBytes);
      column.proofs.append(results[blob].cell_proofs, index * kBytesPerPoint, kBytesPerPoint);
      column.commitments += results[blob].commitment;
    }
  }
  Row row{.blobs = entries.size(), .columns = columns.size(), .is_binary = binary};
  if (binary) {
    absl::StatusOr<std::string> ssz = formats::WriteSszColumns(columns);
    if (!ssz.ok()) {
      return BadInput("%s: %s; give blob sidecars, or --block", entries[0].file,
                      ssz.status().message());
    }
    row.bytes = *std::move(ssz);
  } else if (first.form == Form::kGetBlobsV4 && !settings.block.slot) {
    row.bytes = formats::WriteGetBlobsReply(columns, entries.size());
  } else {
    row.bytes = formats::WriteJsonColumns(columns);
    if (!first.block.root.empty()) row.bytes.insert(1, BlockMembers(entries, commitments));
  }
  return row;
}

void Trim(BlobResult& result, const CallOptions& options) {
  const Outputs& outputs = options.outputs;
  if (!outputs.commitment) result.commitment = result.versioned_hash = "";
  if (!outputs.blob_proof) result.blob_proof.clear();
  result.cell_proofs = outputs.cell_proofs ? Select(std::move(result.cell_proofs), kBytesPerPoint,
                                                    options.cell_indices)
                                           : "";
  result.cells = outputs.cells ? Select(std::move(result.cells), BytesPerCell(options.cell_size),
                                        options.cell_indices)
                               : "";
}

}  // namespace fk20::cli
