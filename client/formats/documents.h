// What the members of a JSON object mean: the documents that we know, and a guess for any other.
// All names here are in lower case and have no underscores.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"

namespace fk20::formats {

enum class Field : uint8_t {
  kOther,    // A long string here is taken for blobs or a transaction.
  kIgnored,  // Holds long strings or proofs that have nothing to do with blobs.
  kHeader,   // Its members, at any depth, count as those of the object that has it.
  kBranch,
  kCellIndices,
  kCellSize,
  kPoint,
  kValue,
  kBlob,
  kBlobs,
  kCells,
  kColumn,
  kWholeTransaction,  // Beside the same transaction as an object.
  // Claims about blobs.
  kCommitments,
  kVersionedHashes,
  kProofs,  // Of either kind.
  kBlobProof,
  kCellProofs,
  kResult,  // Of a test vector: the commitment, or the blob proof if the commitment is an input.
};

constexpr bool IsClaim(Field field) { return field >= Field::kCommitments; }

struct Document {
  enum class Kind : uint8_t { kBlobs, kBlobSidecar, kColumn, kGetBlobsV4, kEvaluation };

  // The names that an object must have to be this. "a|b" is either, and "a[]" must be a list.
  std::string_view marks;
  Kind kind = Kind::kBlobs;
  // Where it departs from the guess.
  std::vector<std::pair<std::string_view, Field>> members;

  Field FieldNamed(std::string_view name) const;
};

std::string NormalName(std::string_view key);

// The first document whose marks the object has. The last resort has none.
const Document& Recognise(absl::FunctionRef<bool(std::string_view name, bool as_list)> has);

Field GuessField(std::string_view name);

// True if the meaning of this name depends on the document.
bool IsAmbiguous(std::string_view name);

// True if an empty list of this name says that a block has no blobs.
bool ListsBlobs(std::string_view name);

}  // namespace fk20::formats
