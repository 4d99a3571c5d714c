#include "kernels/setup/setup_file.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "kernels/spec.h"
#include "kernels/status_macros.h"

namespace fk20 {
namespace {

template <typename... Parts>
absl::Status Refuse(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

struct SectionShape {
  SetupSection SetupFile::* section;
  size_t count, bytes;
};

// In the order of the text form.
constexpr SectionShape kSections[] = {{&SetupFile::lagrange, kElementsPerBlob, kBytesPerPoint},
                                      {&SetupFile::g2, kG2Points, 2 * kBytesPerPoint},
                                      {&SetupFile::monomial, kElementsPerBlob, kBytesPerPoint}};

// Drops a byte order mark. Of UTF-16, only ASCII matters here.
std::string ToNarrowText(std::string_view content) {
  const bool little = absl::ConsumePrefix(&content, "\xff\xfe");
  if (!little && !absl::ConsumePrefix(&content, "\xfe\xff")) {
    return std::string(absl::StripPrefix(content, "\xef\xbb\xbf"));
  }
  std::string text;
  for (size_t i = 0; i + 1 < content.size(); i += 2) {
    const char low = content[little ? i : i + 1], high = content[little ? i + 1 : i];
    text += high == 0 && absl::ascii_isascii(low) ? low : '?';
  }
  return text;
}

absl::Status AppendPoint(SetupSection& section, std::string_view hex, size_t bytes) {
  const auto where = [&] { return section.Where(section.points.size()); };
  if (!absl::ConsumePrefix(&hex, "0x")) absl::ConsumePrefix(&hex, "0X");
  if (!std::ranges::all_of(hex, absl::ascii_isxdigit)) return Refuse(where(), " is not hex");
  std::string point;
  if (hex.size() != 2 * bytes || !absl::HexStringToBytes(hex, &point)) {
    return Refuse(where(), " has ", hex.size(), " hex digits, expected ", 2 * bytes);
  }
  section.points.push_back(std::move(point));
  return absl::OkStatus();
}

class Words {
 public:
  explicit Words(std::string_view text) : rest_(text) {}

  // Empty at the end.
  std::string_view Next() {
    for (; !rest_.empty() && absl::ascii_isspace(rest_[0]); rest_.remove_prefix(1)) {
      if (rest_[0] == '\n' || (rest_[0] == '\r' && !rest_.starts_with("\r\n"))) ++line_;
    }
    const std::string_view word(rest_.begin(), std::ranges::find_if(rest_, absl::ascii_isspace));
    rest_.remove_prefix(word.size());
    return word;
  }
  size_t line() const { return line_; }

 private:
  std::string_view rest_;
  size_t line_ = 1;
};

absl::StatusOr<SetupFile> ParseText(std::string_view text) {
  Words words(text);
  for (const auto& [group, expected] :
       {std::pair("G1", size_t{kElementsPerBlob}), {"G2", kG2Points}}) {
    const std::string_view word = words.Next();
    if (size_t count = 0; !absl::SimpleAtoi(word, &count) || count != expected) {
      return Refuse("line ", words.line(), ": the count of ", group, " points must be ", expected,
                    ", and is \"", absl::CHexEscape(word.substr(0, 24)), "\"");
    }
  }
  SetupFile file;
  for (const SectionShape& shape : kSections) {
    SetupSection& section = file.*shape.section;
    while (section.points.size() < shape.count) {
      const std::string_view word = words.Next();
      if (word.empty() && section.points.empty()) {
        return Refuse("the ", section.name, " section is missing: the file ends at line ",
                      words.line());
      }
      if (word.empty()) {
        return Refuse("the file ends at line ", words.line(), ", after ", section.points.size(),
                      " of the ", shape.count, " points of ", section.name);
      }
      section.lines.push_back(words.line());
      FK20_RETURN_IF_ERROR(AppendPoint(section, word, shape.bytes));
    }
  }
  if (!words.Next().empty()) return Refuse("line ", words.line(), ": text follows the last point");
  return file;
}

absl::StatusOr<nlohmann::json> ParseShallowJson(std::string_view text) {
  // Counting brackets and commas first keeps a hostile file from becoming a huge tree.
  constexpr ptrdiff_t kMostContainers = 64, kMostValues = 8 * kElementsPerBlob;
  if (std::ranges::count(text, '[') + std::ranges::count(text, '{') > kMostContainers ||
      std::ranges::count(text, ',') > kMostValues) {
    return Refuse("the JSON has more than ", kMostContainers, " arrays and objects, or more than ",
                  kMostValues, " values");
  }
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    return Refuse("bad JSON: ", absl::CHexEscape(std::string_view(error.what()).substr(0, 160)));
  }
}

absl::StatusOr<SetupFile> ParseJson(std::string_view text) {
  FK20_ASSIGN_OR_RETURN(const nlohmann::json json, ParseShallowJson(text));
  SetupFile file;
  for (const SectionShape& shape : kSections) {
    SetupSection& section = file.*shape.section;
    const auto list = json.find(section.name);
    if (list == json.end() && &section == &file.lagrange) continue;
    if (list == json.end()) return Refuse("the ", section.name, " section is missing");
    if (!list->is_array()) return Refuse(section.name, " is not a list");
    if (list->size() != shape.count) {
      return Refuse(section.name, " has ", list->size(), " points, expected ", shape.count);
    }
    for (const nlohmann::json& point : *list) {
      if (!point.is_string())
        return Refuse(section.Where(section.points.size()), " is not a string");
      FK20_RETURN_IF_ERROR(AppendPoint(section, point.get_ref<const std::string&>(), shape.bytes));
    }
  }
  return file;
}

}  // namespace

std::string SetupSection::Where(size_t index) const {
  const std::string place = absl::StrCat("point ", index, " of ", name);
  return lines.empty() ? place : absl::StrCat("line ", lines[index], " (", place, ")");
}

absl::StatusOr<SetupFile> ParseSetupFile(std::string_view content) {
  const std::string text = ToNarrowText(content);
  const std::string_view start = absl::StripLeadingAsciiWhitespace(text);
  if (start.empty()) return Refuse("the file is empty");
  return start.starts_with('{') ? ParseJson(text) : ParseText(text);
}

absl::StatusOr<SetupFile> SplitSetupPoints(const std::array<std::string_view, 3>& packed) {
  SetupFile file;
  for (size_t i = 0; i < packed.size(); ++i) {
    const auto [member, count, bytes] = kSections[i];
    SetupSection& section = file.*member;
    if (packed[i].size() != count * bytes) {
      return Refuse(section.name, " has ", packed[i].size(), " bytes, expected ", count * bytes);
    }
    section.points = absl::StrSplit(packed[i], absl::ByLength(bytes));
  }
  return file;
}

}  // namespace fk20
