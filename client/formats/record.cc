#include "client/formats/record.h"

#include "client/formats/input.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr std::string_view kModulus(
    "\x73\xed\xa7\x53\x29\x9d\x7d\x48\x33\x39\xd8\x08\x09\xa1\xd8\x05"
    "\x53\xbd\xa4\x02\xff\xfe\x5b\xfe\xff\xff\xff\xff\x00\x00\x00\x01",
    kBytesPerElement);

absl::Status CheckOptional(std::string_view what, const std::string& value, size_t expected) {
  return value.empty() ? absl::OkStatus() : CheckLength(what, value.size(), expected);
}

absl::Status CheckPerCell(std::string_view what, const std::map<uint32_t, std::string>& values,
                          uint32_t cell_size, size_t expected) {
  for (const auto& [index, value] : values) {
    if (index >= CellsPerBlob(cell_size)) {
      return BadInput("there is a %s %d, but a blob has %d cells", what, index,
                      CellsPerBlob(cell_size));
    }
    if (value.size() != expected) {
      return CheckLength(absl::StrFormat("%s %d", what, index), value.size(), expected);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckBlob(absl::Cord blob) {
  FK20_RETURN_IF_ERROR(CheckLength("the blob", blob.size(), kBytesPerBlob));
  const std::optional<size_t> bad = FindBadElement(blob.Flatten());
  return bad ? BadInput("element %d is not below the modulus", *bad) : absl::OkStatus();
}

void Claim(std::string value, std::string& first, std::vector<std::string>& others) {
  if (first.empty()) {
    first = std::move(value);
  } else if (value != first) {
    others.push_back(std::move(value));
  }
}

}  // namespace

void Record::ClaimCommitment(std::string value) {
  Claim(std::move(value), commitment, other_commitments);
}

void Record::ClaimVersionedHash(std::string value) {
  Claim(std::move(value), versioned_hash, other_versioned_hashes);
}

absl::Status CheckLength(std::string_view what, size_t size, size_t expected) {
  if (size == expected) return absl::OkStatus();
  return BadInput("%s has %d bytes, expected %d", what, size, expected);
}

std::optional<size_t> FindBadElement(std::string_view bytes) {
  for (size_t i = 0; i < bytes.size() / kBytesPerElement; ++i) {
    const std::string_view element = bytes.substr(i * kBytesPerElement, kBytesPerElement);
    if (static_cast<uint8_t>(element[0]) >= kModulus[0] && element >= kModulus) return i;
  }
  return std::nullopt;
}

absl::StatusOr<std::vector<Record>> ToRecords(Bundle bundle) {
  constexpr size_t kCells = CellsPerBlob(kDefaultCellSize);
  const size_t count = bundle.blobs.size();
  if (!bundle.commitments.empty() && bundle.commitments.size() != count) {
    return BadInput("there are %d commitments for %d blobs", bundle.commitments.size(), count);
  }
  if (!bundle.versioned_hashes.empty() && bundle.versioned_hashes.size() != count) {
    return BadInput("there are %d versioned hashes for %d blobs", bundle.versioned_hashes.size(),
                    count);
  }
  const size_t proofs = bundle.proofs.size();
  if (proofs != 0 && proofs != count && proofs != count * kCells) {
    return BadInput("there are %d proofs for %d blobs, expected 1 or %d for each", proofs, count,
                    kCells);
  }
  std::vector<Record> records(count);
  for (size_t i = 0; i < count; ++i) {
    Record& record = records[i];
    FK20_RETURN_IF_ERROR(
        CheckLength(absl::StrFormat("blob %d", i), bundle.blobs[i].size(), kBytesPerBlob));
    record.blob = std::move(bundle.blobs[i]);
    if (!bundle.commitments.empty()) record.commitment = bundle.commitments[i];
    if (!bundle.versioned_hashes.empty()) record.versioned_hash = bundle.versioned_hashes[i];
    if (proofs == count) record.blob_proof = bundle.proofs[i];
    for (uint32_t cell = 0; proofs > count && cell < kCells; ++cell) {
      record.cell_proofs[cell] = bundle.proofs[i * kCells + cell];
    }
  }
  return records;
}

absl::Status CheckRecord(const Record& record) {
  FK20_RETURN_IF_ERROR(
      CheckPerCell("cell", record.cells, record.cell_size, BytesPerCell(record.cell_size)));
  if (!record.blob.empty() || record.cells.empty()) FK20_RETURN_IF_ERROR(CheckBlob(record.blob));
  FK20_RETURN_IF_ERROR(CheckOptional("the commitment", record.commitment, kBytesPerPoint));
  FK20_RETURN_IF_ERROR(CheckOptional("the versioned hash", record.versioned_hash, kBytesPerHash));
  for (const std::string& other : record.other_commitments) {
    FK20_RETURN_IF_ERROR(CheckLength("a commitment", other.size(), kBytesPerPoint));
  }
  for (const std::string& other : record.other_versioned_hashes) {
    FK20_RETURN_IF_ERROR(CheckLength("a versioned hash", other.size(), kBytesPerHash));
  }
  FK20_RETURN_IF_ERROR(CheckOptional("the blob proof", record.blob_proof, kBytesPerPoint));
  return CheckPerCell("cell proof", record.cell_proofs, record.cell_size, kBytesPerPoint);
}

std::vector<std::string> Unpack(std::string_view packed, size_t entry_bytes) {
  std::vector<std::string> entries;
  for (size_t at = 0; at < packed.size(); at += entry_bytes) {
    entries.emplace_back(packed.substr(at, entry_bytes));
  }
  return entries;
}

}  // namespace fk20::formats
