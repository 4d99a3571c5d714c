// Blobs as lists of decimal numbers, one for each element, as Starknet's tools keep them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "client/formats/input.h"
#include "client/formats/item.h"

namespace fk20::formats {

// The 32 bytes of a number, if the text is one and it fits.
std::optional<std::string> ParseDecimal(std::string_view digits);

// True if the text's `head` holds only decimal numbers, which cannot be taken for wrapped hex.
bool LooksLikeDecimals(std::string_view head);

// Takes all of `text`.
absl::Status ReadDecimals(Input& text, const ItemSink& sink);

}  // namespace fk20::formats
