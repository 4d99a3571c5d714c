// Pairs commitments, hashes and proofs with blobs that lie elsewhere in a JSON document.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/documents.h"
#include "client/formats/item.h"

namespace fk20::formats {

// The values of one member, which has not met its blobs yet.
struct Claim {
  Field field;
  std::string object;  // The path of the object that has the member, as in "transactions[2]".
  std::string key;
  std::vector<std::string> values;
  std::optional<uint64_t> slot;  // Of the nearest object around it that has one.
};

// Gives each claim to `items`, in order. Members whose paths differ only in their indices make one
// list, as the hashes of a block's transactions do. A list that does not fit is an error.
absl::Status Pair(std::span<const Claim> claims, std::span<Item> items);

// All that a record says of its blob, under this key.
std::vector<Claim> ClaimsOf(const Record& record, std::string_view key);

// What is left when a document has no blobs: a block's commitments, or else an error.
absl::StatusOr<std::vector<Commitments>> WithoutBlobs(std::span<const Claim> claims,
                                                      bool allow_hashes);

// Commitments back to back, or versioned hashes. Their first bytes tell which.
absl::StatusOr<Commitments> ReadPackedList(std::string packed);

absl::Status Unpaired(const Claim& claim);

// "commitments", "versioned hashes", "cells", and so on.
std::string_view PluralOf(Field field);

// The bytes of a key or a file's name that is the hex of a versioned hash, or else nothing.
std::string VersionedHashNamed(std::string_view name);

}  // namespace fk20::formats
