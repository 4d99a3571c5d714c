// All that a file can hold: blobs, data columns, a block's commitments, and transactions.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "absl/status/statusor.h"
#include "client/formats/record.h"
#include "client/formats/transaction.h"

namespace fk20::formats {

inline constexpr uint32_t kColumns = CellsPerBlob(kDefaultCellSize);
inline constexpr size_t kBytesPerColumnCell = BytesPerCell(kDefaultCellSize);

// A SignedBeaconBlockHeader in SSZ: the slot, the proposer, three roots and the signature.
inline constexpr size_t kBytesPerHeader = 208;
// The Merkle branches to the block's body: from its list of commitments, and from one of them. The
// second ends with the first.
inline constexpr size_t kBytesPerListBranch = 4 * kBytesPerHash;
inline constexpr size_t kBytesPerCommitmentBranch = 17 * kBytesPerHash;

// How a node spelled what it gave, so that it can be answered in kind.
enum class Form : uint8_t { kJson, kSsz, kGetBlobsV4 };

// What a sidecar says of its block. It is carried along, and not checked. Any part may be missing.
struct BlockId {
  std::optional<uint64_t> slot;
  std::string header;  // Before Gloas.
  std::string branch;  // Before Gloas: from the list of commitments.
  std::string root;    // Since Gloas.

  auto operator<=>(const BlockId&) const = default;
};

// The claim that a blob's polynomial takes `value` at `point`.
struct Evaluation {
  std::string point;
  std::string value;
  std::string proof;
};

// A blob as the reader finds it. Decoding and checking it are most of the cost of reading, so they
// are left to Finish, which any thread may run.
struct Draft {
  Record record;
  std::string blob_text;                 // If set, record.blob is still spelled here.
  std::string cell_proof_digits;         // If set, so is record.cell_proofs: all, in checked hex.
  std::optional<Evaluation> evaluation;  // With it, the record needs no blob and no cells.
  Form form = Form::kSsz;
  size_t list_depth = 0;  // How many lists or containers it lies in.
  std::string json_path;  // Such as "data[1]: ", to stand before the errors of Finish.

  // From a blob sidecar.
  BlockId block;
  std::optional<uint64_t> position;     // Among the block's blobs.
  std::optional<uint64_t> block_blobs;  // How many those are, by the sidecar's branch.
  bool may_have_placeholder = false;

  bool has_blob() const { return !blob_text.empty() || !record.blob.empty(); }

  // Takes what it can from a sidecar's branch, of kBytesPerCommitmentBranch bytes.
  void ReadBranch(std::string_view branch);

  // The part of Finish that cannot fail, for whoever needs record.cell_proofs sooner.
  void DecodeCellProofs();

  // Makes `record` whole and checked.
  absl::Status Finish();
};

// A DataColumnSidecar: one cell of each of a block's blobs. The lists are packed. `proofs` and
// `commitments` are empty, or have an entry for each cell.
struct Column {
  uint32_t index = 0;
  std::string cells;
  std::string proofs;
  std::string commitments;
  std::string block_commitments;  // What the block gives for them, where it is at hand.
  BlockId block;
  Form form = Form::kJson;

  size_t blobs() const { return cells.size() / kBytesPerColumnCell; }
};

// Commitments that came without their blobs, as in a block, a builder's bid or a transaction.
struct Commitments {
  std::optional<uint64_t> slot;
  std::string packed;
  std::string hashes;  // In place of `packed`, if the file has only their versioned hashes.

  size_t size() const { return packed.size() / kBytesPerPoint + hashes.size() / kBytesPerHash; }
  bool operator==(const Commitments&) const = default;
};

using Item = std::variant<Draft, Column, Commitments, Transaction>;
using ItemSink = std::function<absl::Status(Item)>;

}  // namespace fk20::formats
