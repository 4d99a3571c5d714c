#include "client/formats/columns.h"

#include <map>
#include <optional>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/formats/binary.h"
#include "client/formats/little_endian.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr size_t kOffsetsAt = kBytesPerNumber;
constexpr size_t kHeaderAt = kOffsetsAt + 3 * kBytesPerOffset;
constexpr size_t kFuluFixedBytes = kHeaderAt + kBytesPerHeader + kBytesPerListBranch;
constexpr size_t kSlotAt = kOffsetsAt + 2 * kBytesPerOffset;
constexpr size_t kGloasFixedBytes = kSlotAt + kBytesPerNumber + kBytesPerHash;
constexpr size_t kMaxColumnsPerList = 128 * kColumns;  // What one network request may ask for.

struct Layout {
  size_t fixed_bytes;
  size_t blobs;

  bool fulu() const { return fixed_bytes == kFuluFixedBytes; }
  size_t size() const {
    return fixed_bytes + blobs * (kBytesPerColumnCell + (fulu() ? 2 : 1) * kBytesPerPoint);
  }
};

// A column's offsets tell its fork and its size.
std::optional<Layout> LayoutAt(Input& input, size_t at) {
  std::string_view head = input.Peek(at + kHeaderAt);
  if (head.size() < at + kHeaderAt) return std::nullopt;
  head.remove_prefix(at);
  const size_t cells_at = OffsetAt(head, kOffsetsAt);
  const size_t cells_end = OffsetAt(head, kOffsetsAt + kBytesPerOffset);
  if ((cells_at != kFuluFixedBytes && cells_at != kGloasFixedBytes) || cells_end <= cells_at ||
      (cells_end - cells_at) % kBytesPerColumnCell != 0 || NumberAt(head, 0) >> 16 != 0) {
    return std::nullopt;
  }
  const Layout layout{cells_at, (cells_end - cells_at) / kBytesPerColumnCell};
  if (layout.fulu() && OffsetAt(head, kSlotAt) != cells_end + layout.blobs * kBytesPerPoint) {
    return std::nullopt;
  }
  return layout;
}

// The bytes of a list's offsets, or 0 if `input` does not begin with a list.
size_t ListOffsetsBytes(Input& input) {
  if (LayoutAt(input, 0) || input.Peek(kBytesPerOffset).size() < kBytesPerOffset) return 0;
  const size_t first = OffsetAt(input.Peek(kBytesPerOffset), 0);
  const bool likely = first % kBytesPerOffset == 0 && first <= kMaxColumnsPerList * kBytesPerOffset;
  return likely && LayoutAt(input, first) ? first : 0;
}

absl::StatusOr<Column> ReadColumn(Input& input, size_t& position) {
  const std::optional<Layout> layout = LayoutAt(input, 0);
  if (input.Peek(kHeaderAt).size() < kHeaderAt) return BadInput("it is truncated");
  if (!layout) return BadInput("it does not begin with the index and the offsets of a column");
  if (layout->blobs > kMaxBlobsPerBundle) {
    return BadInput("it claims %d blobs, and the limit is %d", layout->blobs, kMaxBlobsPerBundle);
  }
  const std::string_view bytes = input.Peek(layout->size());
  if (bytes.size() < layout->size()) {
    return BadInput("it is truncated: it has %d of %d bytes", bytes.size(), layout->size());
  }
  Column column{.index = static_cast<uint32_t>(NumberAt(bytes, 0)), .form = Form::kSsz};
  if (column.index >= kColumns) {
    return BadInput("its index is %d, but a block has %d columns", column.index, kColumns);
  }
  const size_t points_bytes = layout->blobs * kBytesPerPoint;
  column.cells = bytes.substr(layout->fixed_bytes, layout->blobs * kBytesPerColumnCell);
  column.proofs = bytes.substr(bytes.size() - points_bytes);
  column.block.slot = NumberAt(bytes, layout->fulu() ? kHeaderAt : kSlotAt);
  if (layout->fulu()) {
    column.commitments = bytes.substr(bytes.size() - 2 * points_bytes, points_bytes);
    column.block.header = bytes.substr(kHeaderAt, kBytesPerHeader);
    column.block.branch = bytes.substr(kHeaderAt + kBytesPerHeader, kBytesPerListBranch);
  } else {
    column.block.root = bytes.substr(kSlotAt + kBytesPerNumber, kBytesPerHash);
  }
  input.Skip(bytes.size());
  position += bytes.size();
  return column;
}

absl::StatusOr<std::string> ToSsz(const Column& column) {
  const BlockId& block = column.block;
  const size_t cells = column.cells.size();
  if (!block.root.empty() && block.slot) {
    return absl::StrCat(NumberBytes(column.index), OffsetBytes(kGloasFixedBytes),
                        OffsetBytes(kGloasFixedBytes + cells), NumberBytes(*block.slot), block.root,
                        column.cells, column.proofs);
  }
  if (block.header.empty() || block.branch.empty()) {
    return BadInput("a column in SSZ needs its block's header and branch, or its slot and root");
  }
  return absl::StrCat(NumberBytes(column.index), OffsetBytes(kFuluFixedBytes),
                      OffsetBytes(kFuluFixedBytes + cells),
                      OffsetBytes(kFuluFixedBytes + cells + column.commitments.size()),
                      block.header, block.branch, column.cells, column.commitments, column.proofs);
}

std::string HeaderToJson(std::string_view header) {
  constexpr size_t kRootsAt = 2 * kBytesPerNumber;
  const auto root = [&](size_t i) {
    return ToHex(header.substr(kRootsAt + i * kBytesPerHash, kBytesPerHash));
  };
  return absl::StrFormat(R"({"message": {"slot": "%d", "proposer_index": "%d", )"
                         R"("parent_root": "%s", "state_root": "%s", "body_root": "%s"}, )"
                         R"("signature": "%s"})",
                         NumberAt(header, 0), NumberAt(header, kBytesPerNumber), root(0), root(1),
                         root(2), ToHex(header.substr(kRootsAt + 3 * kBytesPerHash)));
}

void AppendJson(std::string* json, const Column& column) {
  const auto add = [&](std::string_view name, const std::string& value) {
    absl::StrAppend(json, ", \"", name, "\": ", value);
  };
  const BlockId& block = column.block;
  absl::StrAppend(json, "{\"index\": \"", column.index, "\"");
  add("column", ToHexList(column.cells, kBytesPerColumnCell));
  if (block.root.empty()) add("kzg_commitments", ToHexList(column.commitments, kBytesPerPoint));
  add("kzg_proofs", ToHexList(column.proofs, kBytesPerPoint));
  if (!block.root.empty()) {
    if (block.slot) add("slot", absl::StrCat("\"", *block.slot, "\""));
    add("beacon_block_root", absl::StrCat("\"", ToHex(block.root), "\""));
  } else {
    if (!block.header.empty()) add("signed_block_header", HeaderToJson(block.header));
    if (!block.branch.empty()) {
      add("kzg_commitments_inclusion_proof", ToHexList(block.branch, kBytesPerHash));
    }
  }
  *json += "}";
}

}  // namespace

bool LooksLikeSszColumns(Input& input) { return LayoutAt(input, 0) || ListOffsetsBytes(input) > 0; }

absl::Status ReadSszColumns(Input& input, const ItemSink& sink) {
  for (size_t count = 0; !input.AtEnd();) {
    const std::string offsets(input.Peek(ListOffsetsBytes(input)));
    input.Skip(offsets.size());
    size_t position = offsets.size(), at = 0;
    do {
      if (!offsets.empty() && OffsetAt(offsets, at) != position) {
        return BadInput("SSZ column sidecar %d: it does not begin at its offset", count);
      }
      absl::StatusOr<Column> column = ReadColumn(input, position);
      if (!column.ok()) {
        return BadInput("SSZ column sidecar %d: %s", count, column.status().message());
      }
      FK20_RETURN_IF_ERROR(sink(*std::move(column)));
      ++count;
    } while ((at += kBytesPerOffset) < offsets.size());
  }
  return absl::OkStatus();
}

const Container kSszColumns = {LooksLikeSszColumns, [](const BinaryReader& reader, Input& input) {
                                 return ReadSszColumns(input, reader.sink);
                               }};

absl::StatusOr<std::string> WriteSszColumns(std::span<const Column> columns) {
  std::string offsets, items;
  for (const Column& column : columns) {
    offsets += OffsetBytes(columns.size() * kBytesPerOffset + items.size());
    FK20_ASSIGN_OR_RETURN(const std::string item, ToSsz(column));
    items += item;
  }
  return offsets + items;
}

std::string WriteJsonColumns(std::span<const Column> columns) {
  if (columns.empty()) return "{\"data\": []}\n";
  return absl::StrCat("{\"version\": \"", columns[0].block.root.empty() ? "fulu" : "gloas",
                      "\", \"data\": [", absl::StrJoin(columns, ", ", AppendJson), "]}\n");
}

std::string WriteGetBlobsReply(std::span<const Column> columns, size_t blobs) {
  const auto row = [&](size_t blob, std::string Column::* list, size_t entry_bytes) {
    std::map<uint32_t, std::string> entries;
    for (const Column& column : columns) {
      const std::string_view packed = column.*list;
      entries[column.index] = '"' + ToHex(packed.substr(blob * entry_bytes, entry_bytes)) + '"';
    }
    return absl::StrJoin(std::views::values(entries), ", ");
  };
  std::string json = R"({"result": [)";
  for (size_t blob = 0; blob < blobs; ++blob) {
    absl::StrAppendFormat(&json, R"(%s{"blob_cells": [%s], "proofs": [%s]})", blob ? ", " : "",
                          row(blob, &Column::cells, kBytesPerColumnCell),
                          row(blob, &Column::proofs, kBytesPerPoint));
  }
  return json + "]}\n";
}

}  // namespace fk20::formats
