// The network form of a blob transaction, as eth_sendRawTransaction takes it:
//
//   version 0 (EIP-4844)   0x03 || rlp([body, blobs, commitments, blob proofs])
//   version 1 (EIP-7594)   0x03 || rlp([body, 1, blobs, commitments, cell proofs])
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/formats/input.h"
#include "client/formats/record.h"

namespace fk20::formats {

// EIP-7594 allows no more.
inline constexpr size_t kMaxBlobsPerTransaction = 6;

struct Transaction {
  std::string body;  // Its RLP, signed or not, which the wrapper's version does not touch.
  int version = 0;
  Bundle bundle;  // The versioned hashes are those in the body.

  bool operator==(const Transaction&) const = default;
};

// True if `head` begins as a type-3 transaction does. A random blob has no chance to speak of.
bool LooksLikeTransaction(std::string_view head);

// Takes all of `input`. It checks the structure, and not that the lists agree with each other.
absl::StatusOr<Transaction> ReadTransaction(Input& input);

std::string WriteTransaction(const Transaction& transaction);

}  // namespace fk20::formats
