// What a command gets to work on, and what it gives back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/item.h"

namespace fk20::cli {

// A blob, and where it was read.
struct Entry {
  std::string file;              // As messages show it.
  size_t index = 0;              // Among the file's blobs, or among those of the block at `slot`.
  std::optional<uint64_t> slot;  // For a blob that came as data columns, or from a node.
  formats::Draft draft;

  const formats::Record& record() const { return draft.record; }

  std::string Place() const;

  // A JSON object's first members, which say the same.
  std::string SourceMembers() const;

  // Makes an error name this blob.
  absl::Status Blame(const absl::Status& status) const;

  // Adds the commitment or the hash at this place of a list.
  void Claim(const formats::Commitments& list, size_t position);

  // For a command that needs the whole blob.
  absl::Status ExpectBlob() const;
};

// Columns of one block, in the order in which they were read. They agree in all but their index,
// cells, proofs and form.
struct ColumnBlock {
  std::vector<formats::Column> columns;
  std::vector<std::string> files;  // One for each column.
  formats::Commitments listed;     // What another file, or a node, gives for the block.

  // The entry for one of the block's blobs, without any cells.
  Entry EntryAt(size_t blob) const;
};

// A piece of the output.
struct Row {
  std::string bytes;
  size_t blobs = 1;
  size_t columns = 0;
  bool is_binary = false;
  std::string fault;  // If the row reports something false: the place and the reason.
};

// An error that concerns only one blob stands in the place of its row.
using Rows = std::vector<absl::StatusOr<Row>>;

}  // namespace fk20::cli
