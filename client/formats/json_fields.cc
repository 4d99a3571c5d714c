#include "client/formats/json_fields.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "client/formats/input.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr size_t kMaxCells = CellsPerBlob(std::ranges::min(kCellSizes));
// A bundle of the most blobs with their cell proofs, and room for what each value costs to keep.
constexpr size_t kBytesPerValue = 64;
constexpr size_t kMaxObjectBytes = kMaxBlobsPerBundle * (kBytesPerBlob + (16 << 10));

constexpr std::pair<std::string_view, Field> kNames[] = {
    {"blob", Field::kBlob},
    {"blobs", Field::kBlobs},
    {"cells", Field::kCells},
    {"cellindices", Field::kCellIndices},
    {"fieldelementspercell", Field::kCellSize},
    {"commitment", Field::kCommitments},
    {"commitments", Field::kCommitments},
    {"kzgcommitment", Field::kCommitments},
    {"kzgcommitments", Field::kCommitments},
    {"versionedhash", Field::kVersionedHashes},
    {"versionedhashes", Field::kVersionedHashes},
    {"blobversionedhashes", Field::kVersionedHashes},
    {"proof", Field::kProofs},
    {"proofs", Field::kProofs},
    {"kzgproof", Field::kProofs},
    {"kzgproofs", Field::kProofs},
    {"blobproof", Field::kBlobProof},
    {"cellproofs", Field::kCellProofs},
    {"executionpayload", Field::kIgnored},
    {"executionrequests", Field::kIgnored},
    {"input", Field::kIgnored},
};

std::string_view NameOf(Field field) {
  switch (field) {
    case Field::kBlob:
    case Field::kBlobs:
      return "blobs";
    case Field::kCells:
      return "cells";
    case Field::kCommitments:
      return "commitments";
    case Field::kVersionedHashes:
      return "versioned hashes";
    default:
      return "proofs";
  }
}

}  // namespace

Field FieldNamed(std::string_view key) {
  std::string name = absl::AsciiStrToLower(key);
  std::erase(name, '_');
  const auto* found = std::ranges::find(kNames, name, &std::pair<std::string_view, Field>::first);
  return found == std::end(kNames) ? Field::kOther : found->second;
}

absl::Status ObjectFields::Add(Field field, std::optional<std::string> bytes) {
  if (bytes && bytes->empty()) return BadInput("the value is empty");
  bytes_ += kBytesPerValue + (bytes ? bytes->size() : 0);
  Values& values = values_[field];
  if (bytes_ > kMaxObjectBytes || (field == Field::kBlobs && values.size() == kMaxBlobsPerBundle)) {
    return BadInput("one object may hold at most %d blobs and their proofs", kMaxBlobsPerBundle);
  }
  values.push_back(std::move(bytes));
  return absl::OkStatus();
}

absl::Status ObjectFields::Add(Field field, uint64_t number) {
  std::vector<uint32_t>& numbers = numbers_[field];
  if (number >= kMaxCells) return BadInput("%d is out of range", number);
  if (std::ranges::count(numbers, number) != 0) return BadInput("%d is repeated", number);
  numbers.push_back(static_cast<uint32_t>(number));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Record>> ObjectFields::TakeRecords() {
  const bool is_entry = values_.contains(Field::kBlob) || values_.contains(Field::kCells);
  if (values_.contains(Field::kBlobs)) {
    if (is_entry) return BadInput("it has \"blobs\", and also a \"blob\" or \"cells\"");
    return TakeBundle();
  }
  if (is_entry) {
    FK20_ASSIGN_OR_RETURN(Record record, TakeEntry());
    return std::vector{std::move(record)};
  }
  // To pass over it would let an unchecked proof through `verify`.
  if (!values_.empty() && values_.rbegin()->first >= Field::kProofs) {
    return BadInput("it has proofs, but neither a blob nor cells");
  }
  return std::vector<Record>();
}

absl::StatusOr<std::vector<std::string>> ObjectFields::TakeList(Field field, size_t entry_bytes) {
  std::vector<std::string> list;
  for (std::optional<std::string>& value : values_[field]) {
    if (!value) return BadInput("one of the %s is null", NameOf(field));
    list.push_back(*std::move(value));
  }
  const bool packed = list.size() == 1 && list[0].size() % entry_bytes == 0;
  return packed ? Unpack(list[0], entry_bytes) : std::move(list);
}

absl::StatusOr<std::string> ObjectFields::TakeOne(Field field) {
  Values& values = values_[field];
  if (values.size() > 1) return BadInput("it has %d %s for one blob", values.size(), NameOf(field));
  return values.empty() ? "" : std::move(values[0]).value_or("");
}

absl::StatusOr<std::map<uint32_t, std::string>> ObjectFields::TakePerCell(Field field,
                                                                          size_t entry_bytes,
                                                                          uint32_t cell_size) {
  Values values = std::move(values_[field]);
  if (values.size() == 1 && values[0] && values[0]->size() % entry_bytes == 0) {
    const std::vector<std::string> entries = Unpack(*values[0], entry_bytes);
    values.assign(entries.begin(), entries.end());
  }
  const std::vector<uint32_t>& indices = numbers_[Field::kCellIndices];
  // A file may list a few cells by index, and keep the proofs of them all.
  const bool indexed = !indices.empty() && values.size() == indices.size();
  if (!indexed && !values.empty() &&
      (values.size() != CellsPerBlob(cell_size) || (field == Field::kCells && !indices.empty()))) {
    if (!indices.empty()) {
      return BadInput("it has %d %s for %d cell indices", values.size(), NameOf(field),
                      indices.size());
    }
    return BadInput("it has %d %s and no \"cell_indices\", expected %d", values.size(),
                    NameOf(field), CellsPerBlob(cell_size));
  }
  std::map<uint32_t, std::string> by_index;
  for (uint32_t i = 0; i < values.size(); ++i) {
    if (values[i]) by_index[indexed ? indices[i] : i] = *std::move(values[i]);
  }
  return by_index;
}

absl::StatusOr<uint32_t> ObjectFields::CellSize() {
  const std::vector<uint32_t>& sizes = numbers_[Field::kCellSize];
  if (sizes.empty()) return kDefaultCellSize;
  if (sizes.size() == 1 && std::ranges::count(kCellSizes, sizes[0]) != 0) return sizes[0];
  return BadInput("\"field_elements_per_cell\" must be 64, 32 or 16");
}

absl::StatusOr<Record> ObjectFields::TakeEntry() {
  if (const Values& proofs = values_[Field::kProofs]; !proofs.empty()) {
    const bool lone = proofs.size() == 1 && proofs[0].value_or("").size() <= kBytesPerPoint &&
                      numbers_[Field::kCellIndices].size() != 1;
    Values& target = values_[lone ? Field::kBlobProof : Field::kCellProofs];
    if (!target.empty()) return BadInput("it has proofs of one kind under two names");
    target = proofs;
  }
  Record record;
  FK20_ASSIGN_OR_RETURN(record.cell_size, CellSize());
  FK20_ASSIGN_OR_RETURN(record.blob, TakeOne(Field::kBlob));
  FK20_ASSIGN_OR_RETURN(record.commitment, TakeOne(Field::kCommitments));
  FK20_ASSIGN_OR_RETURN(record.versioned_hash, TakeOne(Field::kVersionedHashes));
  FK20_ASSIGN_OR_RETURN(record.blob_proof, TakeOne(Field::kBlobProof));
  FK20_ASSIGN_OR_RETURN(
      record.cells, TakePerCell(Field::kCells, BytesPerCell(record.cell_size), record.cell_size));
  FK20_ASSIGN_OR_RETURN(record.cell_proofs,
                        TakePerCell(Field::kCellProofs, kBytesPerPoint, record.cell_size));

  // The first half of the cells are the blob.
  const auto second_half = record.cells.lower_bound(CellsPerBlob(record.cell_size) / 2);
  if (record.blob.empty() &&
      std::distance(record.cells.begin(), second_half) == CellsPerBlob(record.cell_size) / 2) {
    for (auto cell = record.cells.begin(); cell != second_half; ++cell) {
      record.blob.Append(cell->second);
    }
  }
  return record;
}

absl::StatusOr<std::vector<Record>> ObjectFields::TakeBundle() {
  Bundle bundle;
  FK20_ASSIGN_OR_RETURN(bundle.blobs, TakeList(Field::kBlobs, kBytesPerBlob));
  FK20_ASSIGN_OR_RETURN(bundle.commitments, TakeList(Field::kCommitments, kBytesPerPoint));
  FK20_ASSIGN_OR_RETURN(bundle.versioned_hashes, TakeList(Field::kVersionedHashes, kBytesPerHash));
  for (const Field field : {Field::kProofs, Field::kBlobProof, Field::kCellProofs}) {
    if (values_[field].empty()) continue;
    if (!bundle.proofs.empty()) return BadInput("it has two lists of proofs");
    FK20_ASSIGN_OR_RETURN(bundle.proofs, TakeList(field, kBytesPerPoint));
  }
  return ToRecords(std::move(bundle));
}

}  // namespace fk20::formats
