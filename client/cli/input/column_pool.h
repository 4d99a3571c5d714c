// Gathers data columns, which come in any order and from any files, into their blocks.
#pragma once

#include <bitset>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/cli/input/commitments.h"
#include "client/cli/input/entry.h"
#include "client/cli/input/sources.h"
#include "client/cli/input/spool.h"

namespace fk20::cli {

// What makes a block ready to be worked on.
enum class ColumnNeed : uint8_t {
  kCommitments,  // To verify: any columns will do, repeats included, and a block may go in parts.
  kHalf,         // To recover: 64 different columns.
};

class ColumnPool {
 public:
  // `result_path` is relative, and names the block for --output_dir. The block is an error if its
  // commitments do not fit it.
  using Visitor =
      absl::FunctionRef<absl::Status(const std::string& result_path, absl::StatusOr<ColumnBlock>)>;

  ColumnPool(ColumnNeed need, CommitmentLists& lists) : need_(need), lists_(lists) {}

  // True if it is time for TakeReady, before this column is added.
  bool ShouldDrainFor(const formats::Column& column) const;
  absl::Status Add(const InputFile& file, formats::Column column);

  // Each Take removes blocks, and visits them in the order of their first columns. This one takes
  // the blocks of the columns since its last call, if those alone make them all ready.
  absl::StatusOr<bool> TakeRecent(Visitor visit);
  absl::Status TakeReady(Visitor visit);
  absl::Status TakeAll(Visitor visit);

 private:
  struct Key {
    formats::BlockId block;
    size_t blobs;
    std::string commitments;
    std::string block_commitments;

    auto operator<=>(const Key&) const = default;
  };
  // The spool has its cells, its proofs and its file's name.
  struct Stored {
    Spool::Extent extent;
    uint8_t index;
    formats::Form form;
    bool has_proofs;
  };
  struct Block {
    Key key;
    std::string folder;
    std::vector<Stored> columns;
    std::bitset<formats::kColumns> indices;
  };

  static Key KeyOf(const formats::Column& column);
  bool IsReady(const Block& block) const;
  absl::Status Load(const Block& block, const Stored& stored, ColumnBlock& loaded) const;
  absl::StatusOr<ColumnBlock> Load(const Block& block);
  absl::Status Take(size_t first_id, bool only_ready, Visitor visit);

  const ColumnNeed need_;
  CommitmentLists& lists_;
  Spool spool_;
  std::map<size_t, Block> blocks_;  // By an id that counts up.
  std::map<Key, size_t> ids_;
  size_t next_id_ = 0;
  size_t first_recent_id_ = 0;
  bool added_to_older_ = false;
};

}  // namespace fk20::cli
