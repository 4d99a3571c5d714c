// Finds the blobs in JSON of any shape, holding no more than one entry or bundle at a time.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "client/formats/input.h"
#include "client/formats/record.h"

namespace fk20::formats {

struct JsonVisitor {
  // Whether commitments, hashes and proofs are read at all.
  bool with_claims = true;
  // An object with a "blob" or "cells", or one of the "blobs" of an object. Lengths are unchecked.
  std::function<absl::Status(Record)> on_record;
  // A long hex or base64 string in any other place, decoded: it may be blobs or a transaction.
  std::function<absl::Status(std::string bytes)> on_bytes;
  // A null in a list, which is how engine_getBlobs answers for a blob that it lacks.
  std::function<void(std::string_view path)> on_null;
};

// Reads one document, or several in a row. An error begins with its path, as in "data[2].blob".
absl::Status ReadJson(Input& text, const JsonVisitor& visitor);

// `text` as a JSON string, with its quotes.
std::string QuoteJson(std::string_view text);

}  // namespace fk20::formats
