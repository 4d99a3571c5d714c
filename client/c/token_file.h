#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "kernels/base/text.h"

namespace fk20::library {

// The first token of a file, or nothing. The server's own token file will do: a token at the
// start of each line, and '#' before a comment.
inline std::string FirstToken(std::string_view file) {
  Consume(file, "\xef\xbb\xbf");
  while ((file = Trim(file)).starts_with('#')) {
    file.remove_prefix(std::min(file.find('\n'), file.size()));
  }
  return std::string(file.substr(0, file.find_first_of(kWhitespace)));
}

}  // namespace fk20::library
