// The members of a JSON object that describe blobs, under the names that the Beacon API, the Engine
// API, grpcurl and fk20 itself give them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/record.h"

namespace fk20::formats {

enum class Field : uint8_t {
  kOther,
  kIgnored,  // Holds long hex strings that are not blobs.
  // Numbers.
  kCellIndices,
  kCellSize,
  // Bytes.
  kBlob,
  kBlobs,
  kCells,
  // Bytes that make a claim about the blob.
  kCommitments,
  kVersionedHashes,
  kProofs,  // Of either kind.
  kBlobProof,
  kCellProofs,
};

// Case and underscores do not count.
Field FieldNamed(std::string_view key);

constexpr bool IsNumeric(Field field) {
  return field == Field::kCellIndices || field == Field::kCellSize;
}
constexpr bool IsClaim(Field field) { return field >= Field::kCommitments; }

// Collects one object's members. A member may be one value, a list, or packed values.
class ObjectFields {
 public:
  // `bytes` is unset for a null, which stands for a missing cell or cell proof.
  absl::Status Add(Field field, std::optional<std::string> bytes);
  absl::Status Add(Field field, uint64_t number);

  // The blobs that the object describes, which may be none.
  absl::StatusOr<std::vector<Record>> TakeRecords();

 private:
  using Values = std::vector<std::optional<std::string>>;

  absl::StatusOr<std::vector<std::string>> TakeList(Field field, size_t entry_bytes);
  absl::StatusOr<std::string> TakeOne(Field field);
  absl::StatusOr<std::map<uint32_t, std::string>> TakePerCell(Field field, size_t entry_bytes,
                                                              uint32_t cell_size);
  absl::StatusOr<uint32_t> CellSize();
  absl::StatusOr<Record> TakeEntry();
  absl::StatusOr<std::vector<Record>> TakeBundle();

  std::map<Field, Values> values_;
  std::map<Field, std::vector<uint32_t>> numbers_;
  size_t bytes_ = 0;
};

}  // namespace fk20::formats
