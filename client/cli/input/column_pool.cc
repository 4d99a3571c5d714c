#include "client/cli/input/column_pool.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20::cli {

using formats::BadInput;
using formats::Column;

ColumnPool::Key ColumnPool::KeyOf(const Column& column) {
  return {column.block, column.blobs(), column.commitments, column.block_commitments};
}

// Blocks are cut only where another begins, or a column must be a repeat.
bool ColumnPool::ShouldDrainFor(const Column& column) const {
  if (need_ != ColumnNeed::kCommitments || spool_.size() < Spool::kMemoryBytes / 2) return false;
  const auto id = ids_.find(KeyOf(column));
  return id == ids_.end() || blocks_.at(id->second).columns.size() >= formats::kColumns;
}

absl::Status ColumnPool::Add(const InputFile& file, Column column) {
  const auto [id, is_new] = ids_.try_emplace(KeyOf(column), next_id_);
  if (is_new) {
    const std::string& path = file.relative_path;
    blocks_[next_id_++] = {.key = id->first, .folder = path.substr(0, path.rfind('/') + 1)};
  }
  added_to_older_ |= id->second < first_recent_id_;
  Block& block = blocks_.at(id->second);
  if (need_ == ColumnNeed::kHalf && block.indices[column.index]) {
    ColumnBlock known;
    FK20_RETURN_IF_ERROR(
        Load(block, *std::ranges::find(block.columns, column.index, &Stored::index), known));
    const Column& first = known.columns[0];
    if (first.cells == column.cells && first.proofs == column.proofs) return absl::OkStatus();
    return BadInput("%s: column %d differs from the same block's in %s", file.name, column.index,
                    known.files[0]);
  }
  FK20_ASSIGN_OR_RETURN(const Spool::Extent extent,
                        spool_.Append(absl::StrCat(column.cells, column.proofs, file.name)));
  block.columns.push_back(
      {extent, static_cast<uint8_t>(column.index), column.form, !column.proofs.empty()});
  block.indices.set(column.index);
  return absl::OkStatus();
}

absl::StatusOr<bool> ColumnPool::TakeRecent(Visitor visit) {
  const size_t first = std::exchange(first_recent_id_, next_id_);
  const bool ready = std::all_of(blocks_.lower_bound(first), blocks_.end(),
                                 [&](const auto& block) { return IsReady(block.second); });
  if (std::exchange(added_to_older_, false) || !ready) return false;
  FK20_RETURN_IF_ERROR(Take(first, /*only_ready=*/false, visit));
  return true;
}

absl::Status ColumnPool::TakeReady(Visitor visit) { return Take(0, /*only_ready=*/true, visit); }

absl::Status ColumnPool::TakeAll(Visitor visit) { return Take(0, /*only_ready=*/false, visit); }

bool ColumnPool::IsReady(const Block& block) const {
  if (need_ == ColumnNeed::kHalf) return block.indices.count() >= formats::kColumns / 2;
  const Key& key = block.key;
  return !key.commitments.empty() || !key.block_commitments.empty() || lists_.Find(key.block.slot);
}

absl::Status ColumnPool::Load(const Block& block, const Stored& stored, ColumnBlock& loaded) const {
  FK20_ASSIGN_OR_RETURN(const std::string bytes, spool_.Read(stored.extent));
  const Key& key = block.key;
  const size_t cells_bytes = key.blobs * formats::kBytesPerColumnCell;
  const size_t proofs_bytes = stored.has_proofs ? key.blobs * kBytesPerPoint : 0;
  loaded.columns.push_back({.index = stored.index,
                            .cells = bytes.substr(0, cells_bytes),
                            .proofs = bytes.substr(cells_bytes, proofs_bytes),
                            .commitments = key.commitments,
                            .block_commitments = key.block_commitments,
                            .block = key.block,
                            .form = stored.form});
  loaded.files.push_back(bytes.substr(cells_bytes + proofs_bytes));
  return absl::OkStatus();
}

absl::StatusOr<ColumnBlock> ColumnPool::Load(const Block& block) {
  ColumnBlock loaded;
  for (const Stored& stored : block.columns) FK20_RETURN_IF_ERROR(Load(block, stored, loaded));
  const Key& key = block.key;
  const formats::Commitments* given = lists_.Use(key.block.slot);
  if (!given) return loaded;
  if (given->size() != key.blobs) {
    return BadInput("%s: its columns have %d cells, but their block has %d %s", loaded.files[0],
                    key.blobs, given->size(),
                    given->packed.empty() ? "versioned hashes" : "commitments");
  }
  loaded.listed = *given;
  if (given->packed.empty()) return loaded;
  if (!key.block_commitments.empty() && key.block_commitments != given->packed) {
    return BadInput("%s: another file gives its block other commitments", loaded.files[0]);
  }
  for (Column& column : loaded.columns) column.block_commitments = given->packed;
  return loaded;
}

absl::Status ColumnPool::Take(size_t first_id, bool only_ready, Visitor visit) {
  for (auto next = blocks_.lower_bound(first_id); next != blocks_.end();) {
    const auto current = next++;
    if (only_ready && !IsReady(current->second)) continue;
    const Block block = std::move(blocks_.extract(current).mapped());
    const Key& key = block.key;
    ids_.erase(key);
    const std::string tag =
        Sha256({key.block.header, key.block.branch, key.block.root, key.commitments,
                key.block_commitments, absl::StrCat(key.blobs)});
    const std::string name = key.block.slot ? absl::StrCat("slot-", *key.block.slot) : "block";
    FK20_RETURN_IF_ERROR(
        visit(absl::StrCat(block.folder, name, "-", absl::BytesToHexString(tag.substr(0, 4))),
              Load(block)));
  }
  if (blocks_.empty()) spool_.Clear();
  return absl::OkStatus();
}

}  // namespace fk20::cli
