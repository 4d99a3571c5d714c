#pragma once

#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace fk20::client {

// The first token of a file, or nothing. The server's own token file will do: a token at the
// start of each line, and '#' before a comment.
inline std::string FirstToken(std::string_view file) {
  for (std::string_view line : absl::StrSplit(absl::StripPrefix(file, "\xef\xbb\xbf"), '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (!line.empty() && line[0] != '#')
      return std::string(line.substr(0, line.find_first_of(" \t")));
  }
  return "";
}

}  // namespace fk20::client
