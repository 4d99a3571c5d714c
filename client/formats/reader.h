// Reads a blob file of any format that docs/cli.md lists, which it tells by the content.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "client/formats/input.h"
#include "client/formats/item.h"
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
  // Gets each blob once all that the file says of it is known, so it may get some before an error.
  std::function<absl::Status(Record)> on_record;
  // If set, it gets each transaction whole, in place of its blobs.
  std::function<absl::Status(Transaction)> on_transaction;
  std::function<void(std::string_view)> on_warning = [](std::string_view) {};

  // If set, it takes the place of on_record. It gets blobs unfinished, and also data columns and
  // commitments that have no blobs, which are otherwise errors.
  ItemSink on_item;
  // Runs after each JSON document.
  std::function<absl::Status()> on_document_end = [] { return absl::OkStatus(); };
  // If set, it may take an error in a file of one document to a line, and the next line is read.
  std::function<absl::Status(absl::Status)> on_bad_line;
  // Accepts a block that has no blobs.
  bool allow_empty_block = false;
  // Looks for nothing but commitments, so that JSON gives them as Commitments.
  bool only_commitments = false;
  // The cells of an engine_getBlobsV4 reply, which lists only those that were asked for.
  std::vector<uint32_t> requested_cells;
  // Commitments may have only versioned hashes, which without blobs are otherwise an error.
  bool allow_lone_hashes = false;
};

// A callback's error ends the reading, and is returned as it is. Any other is INVALID_ARGUMENT, and
// gives `name`, the place and the cause. A file with no blob is an error. A name such as
// "blobs/0x01….bin" claims that versioned hash for a blob that lies in no list or container.
absl::Status ReadBlobs(std::string_view name, Input& input, const ReadOptions& options);

}  // namespace fk20::formats
