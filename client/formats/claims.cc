#include "client/formats/claims.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/formats/input.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

using Values = std::vector<std::string>;

std::string WithoutIndices(const Claim& claim) {
  std::string pattern;
  bool in_index = false;
  for (const char c : claim.object) {
    in_index = c == '[' || (in_index && c != ']');
    if (!in_index) pattern += c;
  }
  return absl::StrCat(pattern, ".", claim.key);
}

absl::StatusOr<std::string> Pack(const Values& values, Field field = Field::kCommitments) {
  for (const std::string& value : values) {
    FK20_RETURN_IF_ERROR(field == Field::kCommitments
                             ? CheckLength("a commitment", value.size(), kBytesPerPoint)
                             : CheckLength("a versioned hash", value.size(), kBytesPerHash));
  }
  return absl::StrJoin(values, "");
}

// Sidecars may come in any order, and say where they belong.
void SortByPosition(std::vector<Draft*>& drafts) {
  std::vector<Draft*> sorted(drafts.size());
  for (Draft* draft : drafts) {
    if (!draft->position || *draft->position >= sorted.size() || sorted[*draft->position]) return;
    sorted[*draft->position] = draft;
  }
  drafts = sorted;
}

absl::Status ClaimProof(const std::string& value, std::string& proof) {
  if (!proof.empty() && proof != value) return BadInput("it gives a blob two different proofs");
  proof = value;
  return absl::OkStatus();
}

absl::Status PairWithBlobs(Field field, const Values& values, std::span<Draft* const> drafts) {
  const size_t count = drafts.size();
  const bool proofs = field >= Field::kProofs && field != Field::kResult;
  const bool per_cell = proofs && values.size() == count * kColumns;
  if (values.size() != count && !per_cell) {
    return BadInput("there are %d %s for %d blobs%s", values.size(), PluralOf(field), count,
                    proofs ? ", expected 1 or 128 for each" : "");
  }
  for (size_t i = 0; i < values.size(); ++i) {
    Draft& draft = *drafts[per_cell ? i / kColumns : i];
    Record& record = draft.record;
    if (per_cell) {
      draft.DecodeCellProofs();
      FK20_RETURN_IF_ERROR(ClaimProof(values[i], record.cell_proofs[i % kColumns]));
    } else if (field == Field::kVersionedHashes) {
      record.ClaimVersionedHash(values[i]);
    } else if (proofs || (field == Field::kResult && !record.commitment.empty())) {
      FK20_RETURN_IF_ERROR(ClaimProof(values[i], record.blob_proof));
    } else {
      record.ClaimCommitment(values[i]);
    }
  }
  return absl::OkStatus();
}

absl::Status PairWithColumn(Field field, const Values& values, Column& column) {
  if (field != Field::kCommitments) {
    return BadInput("%s cannot be paired with data columns", PluralOf(field));
  }
  if (values.size() != column.blobs()) {
    return BadInput("there are %d commitments for the %d cells of column %d", values.size(),
                    column.blobs(), column.index);
  }
  FK20_ASSIGN_OR_RETURN(std::string packed, Pack(values));
  if (!column.block_commitments.empty() && column.block_commitments != packed) {
    return BadInput("it gives a block two different lists of commitments");
  }
  column.block_commitments = std::move(packed);
  return absl::OkStatus();
}

}  // namespace

absl::Status Pair(std::span<const Claim> claims, std::span<Item> items) {
  // A test vector's result comes last, since its meaning depends on the others.
  std::map<std::pair<Field, std::string>, Claim> lists;
  for (const Claim& claim : claims) {
    const auto [list, is_new] = lists.try_emplace({claim.field, WithoutIndices(claim)}, claim);
    if (!is_new) std::ranges::copy(claim.values, std::back_inserter(list->second.values));
  }
  std::vector<Draft*> drafts;
  std::vector<Column*> columns;
  for (Item& item : items) {
    if (auto* draft = std::get_if<Draft>(&item)) drafts.push_back(draft);
    if (auto* column = std::get_if<Column>(&item)) columns.push_back(column);
  }
  SortByPosition(drafts);
  for (const auto& [name, list] : lists) {
    absl::Status status;
    if (!drafts.empty()) status = PairWithBlobs(list.field, list.values, drafts);
    for (Column* column : columns) status.Update(PairWithColumn(list.field, list.values, *column));
    if (!status.ok()) return BadInput("%s: %s", list.key, status.message());
  }
  return absl::OkStatus();
}

std::vector<Claim> ClaimsOf(const Record& record, std::string_view key) {
  std::vector<Claim> claims;
  const auto add = [&](Field field, Values values) {
    if (values.empty() || values[0].empty()) return;
    claims.push_back({field, absl::StrCat(claims.size()), std::string(key), std::move(values)});
  };
  add(Field::kCommitments, {record.commitment});
  add(Field::kVersionedHashes, {record.versioned_hash});
  for (const auto& other : record.other_commitments) add(Field::kCommitments, {other});
  for (const auto& other : record.other_versioned_hashes) add(Field::kVersionedHashes, {other});
  add(Field::kBlobProof, {record.blob_proof});
  const auto proofs = std::views::values(record.cell_proofs);
  add(Field::kCellProofs, {proofs.begin(), proofs.end()});
  return claims;
}

absl::StatusOr<std::vector<Commitments>> WithoutBlobs(std::span<const Claim> claims,
                                                      bool allow_hashes) {
  std::vector<Commitments> blocks;
  for (const Claim& claim : claims) {
    if (claim.values.empty() || claim.field == Field::kResult) continue;
    const bool hashes = allow_hashes && claim.field == Field::kVersionedHashes;
    if (!hashes && claim.field != Field::kCommitments) return Unpaired(claim);
    if (blocks.empty() || blocks.back().slot != claim.slot) blocks.push_back({claim.slot});
    FK20_ASSIGN_OR_RETURN(const std::string packed, Pack(claim.values, claim.field));
    (hashes ? blocks.back().hashes : blocks.back().packed) += packed;
  }
  for (Commitments& block : blocks) {
    if (!block.packed.empty()) block.hashes.clear();
  }
  return blocks;
}

absl::StatusOr<Commitments> ReadPackedList(std::string packed) {
  const bool hashes = packed.starts_with('\1');
  for (const std::string& value : Unpack(packed, hashes ? kBytesPerHash : kBytesPerPoint)) {
    if (hashes ? value.size() != kBytesPerHash || value[0] != '\1'
               : value.size() != kBytesPerPoint || (value[0] & 0x80) == 0) {
      return BadInput("it is not a list of commitments, nor one of versioned hashes");
    }
  }
  return hashes ? Commitments{.hashes = std::move(packed)}
                : Commitments{.packed = std::move(packed)};
}

absl::Status Unpaired(const Claim& claim) {
  return BadInput("%s%sit has %s, but neither a blob nor cells to pair them with", claim.object,
                  claim.object.empty() ? "" : ": ", PluralOf(claim.field));
}

std::string_view PluralOf(Field field) {
  switch (field) {
    case Field::kBlob:
    case Field::kBlobs:
      return "blobs";
    case Field::kCells:
    case Field::kColumn:
      return "cells";
    case Field::kCommitments:
      return "commitments";
    case Field::kVersionedHashes:
      return "versioned hashes";
    case Field::kProofs:
    case Field::kBlobProof:
    case Field::kCellProofs:
      return "proofs";
    default:
      return "values";
  }
}

std::string VersionedHashNamed(std::string_view name) {
  if (HasHexPrefix(name)) name.remove_prefix(2);
  std::string hash;
  const bool is_hash = name.size() == 2 * kBytesPerHash && name.starts_with("01") &&
                       absl::HexStringToBytes(name, &hash);
  return is_hash ? hash : "";
}

}  // namespace fk20::formats
