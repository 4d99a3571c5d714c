#include "client/formats/json_object.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/formats/binary.h"
#include "client/formats/decimal.h"
#include "client/formats/little_endian.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

using Kind = Document::Kind;
using Values = std::vector<std::string>;  // Decoded. A null is empty.

constexpr size_t kMaxCells = CellsPerBlob(std::ranges::min(kCellSizes));
// What each value of a list costs to keep, beside its text.
constexpr size_t kBytesPerValue = 64;
// A claim that is a little too long is one blob's fault. This is the file's, and is not kept.
constexpr size_t kMaxClaimBytes = 1024;
// An object with more is a map, whose keys mean nothing to us.
constexpr size_t kMaxUnknownMembers = 128;

bool IsKnown(std::string_view name) {
  return GuessField(name) != Field::kOther || IsAmbiguous(name);
}

size_t EntryBytes(Field field) {
  if (field == Field::kBlobs) return kBytesPerBlob;
  if (field == Field::kVersionedHashes) return kBytesPerHash;
  return IsClaim(field) ? kBytesPerPoint : 0;
}

// grpcurl prints a list of bytes as one value.
void UnpackIfPacked(Values& values, size_t entry_bytes) {
  if (entry_bytes != 0 && values.size() == 1 && values[0].size() > entry_bytes &&
      values[0].size() % entry_bytes == 0) {
    values = Unpack(values[0], entry_bytes);
  }
}

absl::StatusOr<std::string> Decode(JsonValue& value) {
  if (value.kind == JsonValue::Kind::kNull) return "";
  if (value.kind != JsonValue::Kind::kString) return BadInput("expected a string of hex or base64");
  FK20_ASSIGN_OR_RETURN(std::string bytes, DecodeValue(std::move(value.text)));
  if (bytes.empty()) return BadInput("the value is empty");
  return bytes;
}

absl::Status Blame(const JsonMember& member, size_t index, std::string_view cause) {
  return BadInput("%s%s: %s", member.key, member.is_list ? absl::StrCat("[", index, "]") : "",
                  cause);
}

// Leaves the member without values.
absl::StatusOr<Values> Decode(JsonMember& member) {
  Values values;
  for (JsonValue& value : std::exchange(member.values, {})) {
    absl::StatusOr<std::string> bytes = Decode(value);
    if (!bytes.ok()) return Blame(member, values.size(), bytes.status().message());
    values.push_back(*std::move(bytes));
  }
  UnpackIfPacked(values, EntryBytes(member.field));
  for (size_t i = 0; IsClaim(member.field) && i < values.size(); ++i) {
    if (values[i].size() <= kMaxClaimBytes) continue;
    return Blame(member, i,
                 CheckLength("it", values[i].size(), EntryBytes(member.field)).message());
  }
  return values;
}

absl::Status RefuseNulls(const Values& values, Field field) {
  if (std::ranges::none_of(values, &std::string::empty)) return absl::OkStatus();
  return BadInput("one of the %s is null", PluralOf(field));
}

// A blob may be a list of its elements, in decimal or in hex.
std::optional<std::string> JoinElements(const JsonMember& member) {
  if (member.values.size() != kElementsPerBlob) return std::nullopt;
  std::string blob;
  for (const JsonValue& value : member.values) {
    blob += HasHexPrefix(value.text) ? DecodeValue(value.text).value_or("")
                                     : ParseDecimal(value.text).value_or("");
    if (blob.size() != (&value - member.values.data() + 1) * kBytesPerElement) return std::nullopt;
  }
  return blob;
}

absl::StatusOr<std::map<uint32_t, std::string>> ByCell(Values values, Field field,
                                                       std::span<const uint32_t> indices,
                                                       uint32_t cell_size) {
  // A file may list a few cells by index, and keep the proofs of them all.
  const bool indexed = !indices.empty() && values.size() == indices.size();
  if (!indexed && !values.empty() &&
      (values.size() != CellsPerBlob(cell_size) || (field == Field::kCells && !indices.empty()))) {
    if (!indices.empty()) {
      return BadInput("it has %d %s for %d cell indices", values.size(), PluralOf(field),
                      indices.size());
    }
    return BadInput("it has %d %s and no \"cell_indices\", expected %d", values.size(),
                    PluralOf(field), CellsPerBlob(cell_size));
  }
  std::map<uint32_t, std::string> by_index;
  for (uint32_t i = 0; i < values.size(); ++i) {
    if (values[i].empty()) continue;
    by_index.emplace_hint(by_index.end(), indexed ? indices[i] : i, std::move(values[i]));
  }
  return by_index;
}

// The digits of a whole list of cell proofs in plain hex, or else nothing.
std::string CellProofDigits(const JsonMember& member) {
  constexpr size_t kDigits = 2 * kBytesPerPoint;
  if (member.values.size() != kColumns) return "";
  std::string digits;
  digits.reserve(kColumns * kDigits);
  for (const JsonValue& value : member.values) {
    if (value.text.size() != 2 + kDigits || !HasHexPrefix(value.text)) return "";
    digits.append(value.text, 2);
  }
  if (CountDigits(digits.c_str(), Alphabet::kHex) != digits.size()) return "";
  return digits;
}

// The first half of the cells are the blob.
void JoinFirstHalf(Record& record) {
  const uint32_t half = CellsPerBlob(record.cell_size) / 2;
  const auto second_half = record.cells.lower_bound(half);
  if (std::distance(record.cells.begin(), second_half) != half) return;
  std::string blob;
  for (auto cell = record.cells.begin(); cell != second_half; ++cell) blob += cell->second;
  record.blob = std::move(blob);
}

}  // namespace

absl::Status TooMuchAtOnce() {
  return BadInput("one object may hold at most %d blobs and their proofs", kMaxBlobsPerBundle);
}

absl::Status JsonObject::AddMember(std::string key, std::string name) {
  if (members_.size() > kMaxUnknownMembers && !IsKnown(members_.back().name)) members_.pop_back();
  const Field guess = GuessField(name);
  if (guess > Field::kIgnored || IsAmbiguous(name)) {
    if (std::ranges::count(members_, key, &JsonMember::key) > 0) {
      return BadInput("the name is repeated");
    }
    if (members_.size() > 2 * kMaxUnknownMembers)
      return BadInput("the name has too many spellings");
  }
  has_claims_ |= IsClaim(guess);
  members_.push_back({std::move(key), std::move(name)});
  return absl::OkStatus();
}

absl::Status JsonObject::Add(JsonValue value) {
  JsonMember& member = members_.back();
  if (member.is_list || value.text.size() >= kLongString)
    bytes_ += kBytesPerValue + value.text.size();
  if (member.values.size() == kMaxBlobsPerBundle && member.name == "blobs") return TooMuchAtOnce();
  member.values.push_back(std::move(value));
  return absl::OkStatus();
}

const JsonMember* JsonObject::Find(std::string_view name) const {
  const auto found = std::ranges::find(members_, name, &JsonMember::name);
  return found == members_.end() ? nullptr : &*found;
}

std::string_view JsonObject::Text(std::string_view name) const {
  const JsonMember* member = Find(name);
  if (!member || member->is_list || member->values.empty()) return "";
  return member->values[0].text;
}

// The Beacon API quotes its numbers, and JSON-RPC writes them in hex.
std::optional<uint64_t> JsonObject::Number(std::string_view name) const {
  const std::string_view text = Text(name);
  uint64_t number = 0;
  const bool ok =
      HasHexPrefix(text) ? absl::SimpleHexAtoi(text, &number) : absl::SimpleAtoi(text, &number);
  return ok ? std::optional(number) : std::nullopt;
}

size_t JsonObject::Count(Field field) const {
  size_t count = 0;
  for (const JsonMember& member : members_)
    count += member.field == field ? member.values.size() : 0;
  return count;
}

// The first member of that meaning that has values. A second name for a claim is left for Pair.
absl::StatusOr<Values> JsonObject::Take(Field field) {
  for (JsonMember& member : members_) {
    if (member.field != field || member.values.empty()) continue;
    absl::StatusOr<Values> values = Decode(member);
    member.field = Field::kIgnored;
    return values;
  }
  return Values();
}

absl::StatusOr<Values> JsonObject::TakeWithoutNulls(Field field) {
  FK20_ASSIGN_OR_RETURN(Values values, Take(field));
  FK20_RETURN_IF_ERROR(RefuseNulls(values, field));
  return values;
}

absl::StatusOr<std::string> JsonObject::TakeOne(Field field) {
  FK20_ASSIGN_OR_RETURN(Values values, Take(field));
  if (values.size() > 1)
    return BadInput("it has %d %s for one blob", values.size(), PluralOf(field));
  return values.empty() ? "" : std::move(values[0]);
}

absl::StatusOr<std::string> JsonObject::TakePacked(Field field, size_t entry_bytes) {
  FK20_ASSIGN_OR_RETURN(const Values values, TakeWithoutNulls(field));
  for (const std::string& value : values) {
    FK20_RETURN_IF_ERROR(
        CheckLength(absl::StrCat("one of the ", PluralOf(field)), value.size(), entry_bytes));
  }
  return absl::StrJoin(values, "");
}

absl::StatusOr<std::vector<uint32_t>> JsonObject::TakeNumbers(Field field) {
  std::vector<uint32_t> numbers;
  for (JsonMember& member : members_) {
    if (member.field != field) continue;
    for (const JsonValue& value : std::exchange(member.values, {})) {
      uint64_t number = 0;
      if (!absl::SimpleAtoi(value.text, &number)) {
        return Blame(member, numbers.size(), "expected a whole number");
      }
      if (number >= kMaxCells) {
        return Blame(member, numbers.size(), absl::StrCat(number, " is out of range"));
      }
      numbers.push_back(number);
    }
  }
  return numbers;
}

// Nothing is verified by these, so a part that is missing or malformed is only left out.
BlockId JsonObject::ReadBlockId() const {
  const auto bytes = [&](std::string_view name) {
    return DecodeValue(std::string(Text(name))).value_or("");
  };
  BlockId block{.slot = Number("slot"), .root = bytes("beaconblockroot")};
  if (block.root.size() != kBytesPerHash) block.root.clear();
  if (const std::optional<uint64_t> proposer = Number("proposerindex"); proposer && block.slot) {
    block.header =
        absl::StrCat(NumberBytes(*block.slot), NumberBytes(*proposer), bytes("parentroot"),
                     bytes("stateroot"), bytes("bodyroot"), bytes("signature"));
    if (block.header.size() != kBytesPerHeader) block.header.clear();
  }
  return block;
}

std::string JsonObject::TakeBranch() {
  return TakePacked(Field::kBranch, kBytesPerHash).value_or("");
}

absl::StatusOr<Contents> JsonObject::Interpret(const ReadOptions& options) {
  const Document& document = Recognise([&](std::string_view name, bool as_list) {
    const JsonMember* member = Find(name);
    return member && (!as_list || member->is_list);
  });
  for (JsonMember& member : members_) {
    member.field = document.FieldNamed(member.name);
    const bool is_listed = member.field == Field::kCommitments ||
                           (member.field == Field::kVersionedHashes && options.allow_lone_hashes);
    const bool wanted =
        options.only_commitments ? is_listed : options.with_claims || !IsClaim(member.field);
    if (!wanted) member.field = Field::kIgnored;
  }
  Contents contents;
  const bool is_entry = Count(Field::kBlob) + Count(Field::kCells) > 0 ||
                        (Count(Field::kPoint) > 0 && options.with_claims);
  if (Count(Field::kBlobs) > 0) {
    if (is_entry) return BadInput("it has \"blobs\", and also a \"blob\" or \"cells\"");
    FK20_RETURN_IF_ERROR(TakeBlobs(contents));
  } else if (document.kind == Kind::kColumn && Count(Field::kColumn) > 0) {
    FK20_RETURN_IF_ERROR(TakeColumn(contents));
  } else if (Count(Field::kCells) > 1 && Count(Field::kCommitments) > 1) {
    FK20_RETURN_IF_ERROR(TakeCellBatch(contents));
  } else if (is_entry) {
    FK20_RETURN_IF_ERROR(TakeEntry(document.kind, options, contents));
  }
  FK20_RETURN_IF_ERROR(TakeTheRest(contents));
  return contents;
}

absl::Status JsonObject::TakeColumn(Contents& contents) {
  const std::optional<uint64_t> index = Number("index");
  if (!index || *index >= kColumns) return BadInput("index: expected a number below %d", kColumns);
  if (Count(Field::kColumn) > kMaxBlobsPerBundle) {
    return BadInput("a column may have at most %d cells", kMaxBlobsPerBundle);
  }
  Column column{.index = static_cast<uint32_t>(*index), .block = ReadBlockId()};
  if (std::string branch = TakeBranch(); branch.size() == kBytesPerListBranch) {
    column.block.branch = std::move(branch);
  }
  FK20_ASSIGN_OR_RETURN(column.cells, TakePacked(Field::kColumn, kBytesPerColumnCell));
  for (const auto& [field, list] : {std::pair(Field::kProofs, &column.proofs),
                                    std::pair(Field::kCommitments, &column.commitments)}) {
    FK20_ASSIGN_OR_RETURN(*list, TakePacked(field, kBytesPerPoint));
    if (!list->empty() && list->size() != column.blobs() * kBytesPerPoint) {
      return BadInput("the column has %d cells, but %d %s", column.blobs(),
                      list->size() / kBytesPerPoint, PluralOf(field));
    }
  }
  contents.items.push_back(std::move(column));
  return absl::OkStatus();
}

absl::Status JsonObject::TakeBlobs(Contents& contents) {
  for (JsonMember& member : members_) {
    if (member.field != Field::kBlobs) continue;
    const auto add = [&](Record record, std::string text) {
      contents.items.push_back(
          Draft{.record = std::move(record), .blob_text = std::move(text), .list_depth = 1});
    };
    if (std::ranges::all_of(member.values, HasSizeOfHexBlob, &JsonValue::text)) {
      for (JsonValue& value : std::exchange(member.values, {})) add({}, std::move(value.text));
    }
    FK20_ASSIGN_OR_RETURN(Values blobs, Decode(member));
    FK20_RETURN_IF_ERROR(RefuseNulls(blobs, Field::kBlobs));
    FK20_ASSIGN_OR_RETURN(std::vector<Record> records, ToRecords({.blobs = std::move(blobs)}));
    for (Record& record : records) add(std::move(record), "");
  }
  return absl::OkStatus();
}

// The input of verify_cell_kzg_proof_batch, in which each cell has its own commitment.
absl::Status JsonObject::TakeCellBatch(Contents& contents) {
  FK20_ASSIGN_OR_RETURN(Values cells, TakeWithoutNulls(Field::kCells));
  FK20_ASSIGN_OR_RETURN(const Values commitments, TakeWithoutNulls(Field::kCommitments));
  FK20_ASSIGN_OR_RETURN(Values proofs, TakeWithoutNulls(Field::kProofs));
  FK20_ASSIGN_OR_RETURN(const std::vector<uint32_t> indices, TakeNumbers(Field::kCellIndices));
  if (commitments.size() != cells.size() || proofs.size() != cells.size() ||
      indices.size() != cells.size()) {
    return BadInput("it has %d cells, but %d commitments, %d cell indices and %d proofs",
                    cells.size(), commitments.size(), indices.size(), proofs.size());
  }
  std::map<std::string_view, size_t> latest;  // Each commitment's last item.
  const auto record_at = [&](size_t i) -> Record& {
    return std::get<Draft>(contents.items[i]).record;
  };
  for (size_t i = 0; i < cells.size(); ++i) {
    const auto [item, is_new] = latest.try_emplace(commitments[i]);
    if (is_new || record_at(item->second).cells.contains(indices[i])) {
      item->second = contents.items.size();
      contents.items.push_back(Draft{.record = {.commitment = commitments[i]}, .list_depth = 1});
    }
    record_at(item->second).cells[indices[i]] = std::move(cells[i]);
    record_at(item->second).cell_proofs[indices[i]] = std::move(proofs[i]);
  }
  return absl::OkStatus();
}

absl::Status JsonObject::TakeCells(std::vector<uint32_t> indices, Record& record) {
  for (auto index = indices.begin(); index != indices.end(); ++index) {
    if (std::find(indices.begin(), index, *index) == index) continue;
    return BadInput("cell_indices[%d]: %d is repeated", index - indices.begin(), *index);
  }
  FK20_ASSIGN_OR_RETURN(const std::vector<uint32_t> sizes, TakeNumbers(Field::kCellSize));
  if (sizes.size() > 1 || (sizes.size() == 1 && std::ranges::count(kCellSizes, sizes[0]) == 0)) {
    return BadInput("\"field_elements_per_cell\" must be 64, 32 or 16");
  }
  if (!sizes.empty()) record.cell_size = sizes[0];

  FK20_ASSIGN_OR_RETURN(Values cells, Take(Field::kCells));
  UnpackIfPacked(cells, BytesPerCell(record.cell_size));
  FK20_ASSIGN_OR_RETURN(record.cells,
                        ByCell(std::move(cells), Field::kCells, indices, record.cell_size));

  FK20_ASSIGN_OR_RETURN(record.blob_proof, TakeOne(Field::kBlobProof));
  FK20_ASSIGN_OR_RETURN(Values cell_proofs, Take(Field::kCellProofs));
  FK20_ASSIGN_OR_RETURN(Values proofs, Take(Field::kProofs));
  if (!proofs.empty()) {
    const bool lone = proofs.size() == 1 && indices.size() != 1;
    if (lone ? !record.blob_proof.empty() : !cell_proofs.empty()) {
      return BadInput("it has proofs of one kind under two names");
    }
    lone ? record.blob_proof.swap(proofs[0]) : cell_proofs.swap(proofs);
  }
  FK20_ASSIGN_OR_RETURN(record.cell_proofs, ByCell(std::move(cell_proofs), Field::kCellProofs,
                                                   indices, record.cell_size));
  return absl::OkStatus();
}

absl::Status JsonObject::TakeEntry(Kind kind, const ReadOptions& options, Contents& contents) {
  Draft draft;
  Record& record = draft.record;
  for (JsonMember& member : members_) {
    if (member.field != Field::kBlob || member.values.empty()) continue;
    if (draft.has_blob()) return BadInput("it has a blob under two names");
    if (member.values.size() == 1 && HasSizeOfHexBlob(member.values[0].text)) {
      draft.blob_text = std::move(member.values[0].text);
    } else if (std::optional<std::string> blob = JoinElements(member)) {
      record.blob = *std::move(blob);
    } else {
      FK20_ASSIGN_OR_RETURN(record.blob, TakeOne(Field::kBlob));
    }
    member.values.clear();
  }
  FK20_ASSIGN_OR_RETURN(record.commitment, TakeOne(Field::kCommitments));
  FK20_ASSIGN_OR_RETURN(record.versioned_hash, TakeOne(Field::kVersionedHashes));

  if (kind == Kind::kEvaluation && options.with_claims) {
    Evaluation& evaluation = draft.evaluation.emplace();
    FK20_ASSIGN_OR_RETURN(evaluation.point, TakeOne(Field::kPoint));
    FK20_ASSIGN_OR_RETURN(evaluation.value, TakeOne(Field::kValue));
    FK20_ASSIGN_OR_RETURN(evaluation.proof, TakeOne(Field::kProofs));
  } else if (kind == Kind::kBlobSidecar) {
    draft.block = ReadBlockId();
    draft.ReadBranch(TakeBranch());
    draft.position = Number("index");
    draft.may_have_placeholder = true;
  }

  FK20_ASSIGN_OR_RETURN(std::vector<uint32_t> indices, TakeNumbers(Field::kCellIndices));
  if (kind == Kind::kGetBlobsV4) {
    draft.form = Form::kGetBlobsV4;
    if (indices.empty() && Count(Field::kCells) != kColumns) indices = options.requested_cells;
    if (indices.empty() && Count(Field::kCells) != kColumns) {
      return BadInput(
          "it has %d of %d cells, and only the request's mask tells which: give "
          "--cell_mask",
          Count(Field::kCells), kColumns);
    }
  }
  // The usual entry, a blob with all its proofs, leaves their decoding to Finish.
  if (indices.empty() && Count(Field::kCellProofs) == kColumns &&
      Count(Field::kProofs) + Count(Field::kCellSize) == 0) {
    JsonMember& proofs = *std::ranges::find(members_, Field::kCellProofs, &JsonMember::field);
    draft.cell_proof_digits = CellProofDigits(proofs);
    if (!draft.cell_proof_digits.empty()) proofs.values.clear();
  }
  FK20_RETURN_IF_ERROR(TakeCells(std::move(indices), record));
  if (!draft.has_blob()) JoinFirstHalf(record);
  contents.items.push_back(std::move(draft));
  return absl::OkStatus();
}

absl::Status JsonObject::TakeTheRest(Contents& contents) {
  for (JsonMember& member : members_) {
    const size_t length =
        member.is_list || member.values.empty() ? 0 : member.values[0].text.size();
    if (member.field == Field::kResult && length != 2 + 2 * kBytesPerPoint)
      member.field = Field::kOther;
    // Only a block's empty list claims something: that it has no blobs.
    const bool of_block = member.is_list && member.name == "blobkzgcommitments";
    if (IsClaim(member.field) && (!member.values.empty() || of_block)) {
      FK20_ASSIGN_OR_RETURN(Values values, Decode(member));
      FK20_RETURN_IF_ERROR(RefuseNulls(values, member.field));
      contents.claims.push_back(
          {.field = member.field, .key = member.key, .values = std::move(values)});
    } else if (member.field == Field::kWholeTransaction && length >= 2 * kBytesPerBlob) {
      contents.whole_transaction = std::move(member.values[0].text);
    } else if (member.field == Field::kOther && length >= kLongString) {
      contents.unknown.push_back(std::move(member));
    } else if (member.field == Field::kCells && !member.values.empty()) {
      return BadInput("it has cells under two names");
    }
  }
  return absl::OkStatus();
}

}  // namespace fk20::formats
