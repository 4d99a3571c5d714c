// Finds the blobs in JSON of any shape, holding only those that a claim may yet be paired with.
#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "client/formats/input.h"
#include "client/formats/item.h"
#include "client/formats/reader.h"

namespace fk20::formats {

// Reads one document, or several in a row, and calls `on_end` after each. An error begins with its
// path, as in "data[2].blob".
absl::Status ReadJson(Input& text, const ReadOptions& options, const ItemSink& sink,
                      absl::FunctionRef<absl::Status(bool is_empty_block)> on_end);

// `text` as a JSON string, with its quotes.
std::string QuoteJson(std::string_view text);

}  // namespace fk20::formats
