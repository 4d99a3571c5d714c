// The few things that the core does with text.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

namespace fk20 {

// Texts and integers, back to back.
template <typename... Parts>
std::string Cat(const Parts&... parts) {
  std::string text;
  [[maybe_unused]] const auto append = [&]<typename Part>(const Part& part) {
    if constexpr (std::integral<Part>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

template <typename Range>
std::string Join(const Range& parts, std::string_view separator) {
  std::string text;
  for (const auto& part : parts) text += Cat(text.empty() ? "" : separator, part);
  return text;
}

std::string ToHex(std::string_view bytes);
// Nothing, unless it is an even number of hex digits.
std::optional<std::string> FromHex(std::string_view hex);

// A stranger's text, fit for one line of a log: control characters become "\x0a" and the like.
std::string Escape(std::string_view text);

inline constexpr std::string_view kWhitespace = " \t\n\v\f\r";
std::string_view Trim(std::string_view text);

// Removes `prefix`, and says whether it was there.
bool Consume(std::string_view& text, std::string_view prefix);

// A decimal number with no minus sign.
std::optional<size_t> ToCount(std::string_view text);

// The rest of a file, cut short soon after `limit` bytes. After a failure it is nothing, and errno
// says why.
std::optional<std::string> ReadRest(std::FILE* file, size_t limit);
std::optional<std::string> ReadFile(const char* path, size_t limit);

}  // namespace fk20
