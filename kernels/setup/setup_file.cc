#include "kernels/setup/setup_file.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "kernels/setup/json_lists.h"

namespace fk20 {
namespace {

// Drops a byte order mark. Of UTF-16, only ASCII matters here.
std::string ToNarrowText(std::string_view content) {
  const bool little = Consume(content, "\xff\xfe");
  if (!little && !Consume(content, "\xfe\xff")) {
    Consume(content, "\xef\xbb\xbf");
    return std::string(content);
  }
  std::string text;
  for (size_t i = 0; i + 1 < content.size(); i += 2) {
    const char low = content[little ? i : i + 1], high = content[little ? i + 1 : i];
    text += high == 0 && (low & 0x80) == 0 ? low : '?';
  }
  return text;
}

Status AppendPoint(SetupSection& section, std::string_view hex) {
  if (!Consume(hex, "0x")) Consume(hex, "0X");
  const std::optional<std::string> point = FromHex(hex);
  if (point && point->size() == section.bytes) {
    section.points += *point;
    return {};
  }
  const std::string where = section.Where(section.size());
  if (hex.find_first_not_of("0123456789abcdefABCDEF") != hex.npos) {
    return Invalid(where, " is not hex");
  }
  return Invalid(where, " has ", hex.size(), " hex digits, expected ", 2 * section.bytes);
}

class WordReader {
 public:
  explicit WordReader(std::string_view text) : rest_(text) {}

  // Empty at the end.
  std::string_view Next() {
    for (; !rest_.empty() && IsSpace(rest_[0]); rest_.remove_prefix(1)) {
      if (rest_[0] == '\n' || (rest_[0] == '\r' && !rest_.starts_with("\r\n"))) ++line_;
    }
    const std::string_view word(rest_.begin(), std::ranges::find_if(rest_, IsSpace));
    rest_.remove_prefix(word.size());
    return word;
  }

  size_t line() const { return line_; }

 private:
  static bool IsSpace(char c) { return c <= ' ' && kWhitespace.find(c) != kWhitespace.npos; }

  std::string_view rest_;
  size_t line_ = 1;
};

Result<SetupFile> ParseText(std::string_view text) {
  WordReader words(text);
  for (const auto& [group, expected] :
       {std::pair("G1", size_t{kElementsPerBlob}), {"G2", kG2Points}}) {
    if (const std::string_view word = words.Next(); ToCount(word) != expected) {
      return Invalid("line ", words.line(), ": the count of ", group, " points must be ", expected,
                     ", and is \"", Escape(word.substr(0, 24)), "\"");
    }
  }
  SetupFile file;
  for (SetupSection* const section : file.sections()) {
    while (section->size() < section->count) {
      const std::string_view word = words.Next();
      if (word.empty() && section->points.empty()) {
        return Invalid("the ", section->name, " section is missing: the file ends at line ",
                       words.line());
      }
      if (word.empty()) {
        return Invalid("the file ends at line ", words.line(), ", after ", section->size(),
                       " of the ", section->count, " points of ", section->name);
      }
      section->lines.push_back(words.line());
      FK20_RETURN_IF_ERROR(AppendPoint(*section, word));
    }
  }
  if (!words.Next().empty()) return Invalid("line ", words.line(), ": text follows the last point");
  return file;
}

Result<SetupFile> ParseJson(std::string_view text) {
  FK20_ASSIGN_OR_RETURN(const auto lists, ReadJsonLists(text));
  SetupFile file;
  for (SetupSection* const section : file.sections()) {
    const auto found = lists.find(std::string(section->name));
    if (found == lists.end() && section == &file.lagrange) continue;
    if (found == lists.end()) return Invalid("the ", section->name, " section is missing");
    const JsonList& list = found->second;
    if (!list) return Invalid(section->name, " is not a list");
    if (list->size() != section->count) {
      return Invalid(section->name, " has ", list->size(), " points, expected ", section->count);
    }
    for (const std::optional<std::string>& point : *list) {
      if (!point) return Invalid(section->Where(section->size()), " is not a string");
      FK20_RETURN_IF_ERROR(AppendPoint(*section, *point));
    }
  }
  return file;
}

}  // namespace

std::string SetupSection::Where(size_t index) const {
  const std::string place = Cat("point ", index, " of ", name);
  return lines.empty() ? place : Cat("line ", lines[index], " (", place, ")");
}

Result<SetupFile> ParseSetupFile(std::string_view content) {
  const std::string text = ToNarrowText(content);
  const std::string_view start = Trim(text);
  if (start.empty()) return Invalid("the file is empty");
  return start.starts_with('{') ? ParseJson(text) : ParseText(text);
}

Result<SetupFile> SetupFromSections(const std::array<std::string_view, 3>& packed) {
  SetupFile file;
  for (size_t i = 0; i < packed.size(); ++i) {
    SetupSection& section = *file.sections()[i];
    if (const size_t expected = section.count * section.bytes; packed[i].size() != expected) {
      return Invalid(section.name, " has ", packed[i].size(), " bytes, expected ", expected);
    }
    section.points = packed[i];
  }
  return file;
}

}  // namespace fk20
