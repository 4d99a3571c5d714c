// As much of JSON as a setup needs: the lists of strings that an object has.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/base/status.h"

namespace fk20 {

// A member that is no list is nothing, and so is an entry that is no string.
using JsonList = std::optional<std::vector<std::optional<std::string>>>;

// The members of the object that `text` holds. Beyond ASCII, an escaped character reads as '?'.
Result<std::map<std::string, JsonList>> ReadJsonLists(std::string_view text);

}  // namespace fk20
