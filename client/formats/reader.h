// Reads a blob file of any format that docs/cli.md lists, which it tells by the content.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "absl/status/status.h"
#include "client/formats/input.h"
#include "client/formats/record.h"
#include "client/formats/transaction.h"

namespace fk20::formats {

// kHex and kBase64 name the spelling, and leave what it spells to be recognised. kTransaction and
// kSsz name what is spelled, in binary or as text. kRaw takes the bytes as they are.
enum class Format : uint8_t { kAuto, kRaw, kHex, kBase64, kJson, kTransaction, kSsz };

struct ReadOptions {
  Format format = Format::kAuto;
  // If false, commitments, hashes and proofs are dropped, however wrong they are.
  bool with_claims = true;
  // Gets each blob as soon as it has been read, so it may get some before an error.
  std::function<absl::Status(Record)> on_record;
  // If set, it gets each transaction whole, in place of its blobs.
  std::function<absl::Status(Transaction)> on_transaction;
  std::function<void(std::string_view)> on_warning = [](std::string_view) {};
};

// A callback's error ends the reading, and is returned as it is. Any other is INVALID_ARGUMENT, and
// gives `name`, the place and the cause. A file with no blob is an error.
absl::Status ReadBlobs(std::string_view name, Input& input, const ReadOptions& options);

}  // namespace fk20::formats
