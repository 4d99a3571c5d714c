#include "client/c/values.h"

#include <algorithm>
#include <cerrno>
#include <optional>
#include <system_error>
#include <utility>

namespace fk20::library {
namespace {

// Removes "12", "1.5" or ".5" from the start. strtod would read it by the host's locale.
std::optional<double> TakeDecimal(std::string_view& text) {
  double number = 0, scale = 1;
  bool has_point = false, has_digit = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (text[0] == '.' && !std::exchange(has_point, true)) continue;
    if (text[0] < '0' || text[0] > '9') break;
    number = 10 * number + (text[0] - '0');
    scale *= has_point ? 10 : 1;
    has_digit = true;
  }
  return has_digit ? std::optional(number / scale) : std::nullopt;
}

}  // namespace

Result<bool> ParseSwitch(std::string_view text) {
  constexpr std::string_view kWords[] = {"1", "TRUE",  "T", "YES", "Y", "ON",
                                         "0", "FALSE", "F", "NO",  "N", "OFF"};
  const Result<size_t> place = ParseChoice(InCapitals(text), kWords);
  if (!place.ok()) return Invalid("expected 1 or 0");
  return *place < std::size(kWords) / 2;
}

Result<size_t> ParseCount(std::string_view text, size_t most) {
  const std::optional<size_t> count = ToCount(text);
  if (!count || *count > most) return Invalid("expected a number from 0 to ", most);
  return *count;
}

Result<size_t> ParseChoice(std::string_view text, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) return Invalid("expected ", Join(choices, " or "));
  return static_cast<size_t>(found - choices.begin());
}

Result<std::chrono::nanoseconds> ParseTimeout(std::string_view text) {
  // As in Go, the micro sign and the Greek letter both do.
  constexpr std::pair<std::string_view, double> kUnits[] = {{"ns", 1},   {"us", 1e3},  {"µs", 1e3},
                                                            {"μs", 1e3}, {"ms", 1e6},  {"s", 1e9},
                                                            {"m", 6e10}, {"h", 3.6e12}};
  constexpr double kYear = 365 * 24 * 3.6e12;
  Consume(text, "+");
  if (text == "inf") text = "8760h";
  double total = 0;
  bool sound = true;
  while (sound && !text.empty()) {
    const std::optional<double> number = TakeDecimal(text);
    const auto* unit =
        std::ranges::find_if(kUnits, [&](const auto& each) { return Consume(text, each.first); });
    sound = number && unit != std::end(kUnits);
    if (sound) total += *number * unit->second;
  }
  if (!sound || !(total >= 1)) return Invalid("expected a duration such as 500ms or 2s");
  return std::chrono::nanoseconds(static_cast<int64_t>(std::min(total, kYear)));
}

Result<std::string> ReadSmallFile(const std::string& path) {
  constexpr size_t kLargest = size_t{1} << 20;
  std::optional<std::string> content = ReadFile(path.c_str(), kLargest);
  if (!content) return Invalid("cannot read the file: ", std::generic_category().message(errno));
  if (content->size() > kLargest) return Invalid("the file is over 1 MiB");
  return *std::move(content);
}

std::string InCapitals(std::string_view text) {
  std::string capitals;
  for (const char c : text) capitals += c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return capitals;
}

}  // namespace fk20::library
