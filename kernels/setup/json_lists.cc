#include "kernels/setup/json_lists.h"

#include <algorithm>
#include <cstddef>

#include "kernels/base/function_ref.h"
#include "kernels/base/spec.h"

namespace fk20 {
namespace {

// Each method skips white space and reads one thing, or returns false at a mistake.
class JsonReader {
 public:
  explicit JsonReader(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }

  bool Sees(std::string_view token) { return (rest_ = Trim(rest_)).starts_with(token); }
  bool Takes(std::string_view token) { return Sees(token) && Consume(rest_, token); }

  bool String(std::string& text) {
    if (!Takes("\"")) return false;
    while (!Consume(rest_, "\"")) {
      if (Consume(rest_, "\\u")) {
        const std::string unit = FromHex(rest_.substr(0, 4)).value_or("");
        if (unit.size() != 2) return false;
        text += unit[0] == 0 && (unit[1] & 0x80) == 0 ? unit[1] : '?';
        rest_.remove_prefix(4);
        continue;
      }
      // No other escape can be part of a point or of a section's name, so its meaning is not
      // needed.
      const size_t size = rest_.starts_with('\\') ? 2 : 1;
      if (rest_.size() < size) return false;
      text += rest_[0];
      rest_.remove_prefix(size);
    }
    return true;
  }

  bool List(FunctionRef<bool()> entry) { return Sequence("[", entry, "]"); }

  bool Object(FunctionRef<bool(const std::string&)> member) {
    const auto entry = [&] {
      std::string name;
      return String(name) && Takes(":") && member(name);
    };
    return Sequence("{", entry, "}");
  }

  bool AnyValue() {
    if (std::string unused; Sees("\"")) return String(unused);
    if (Sees("[")) return List([&] { return AnyValue(); });
    if (Sees("{")) return Object([&](const std::string&) { return AnyValue(); });
    const size_t digits = std::min(rest_.find_first_not_of("+-.0123456789Ee"), rest_.size());
    rest_.remove_prefix(digits);
    return digits > 0 || Takes("true") || Takes("false") || Takes("null");
  }

 private:
  bool Sequence(std::string_view opening, FunctionRef<bool()> entry, std::string_view closing) {
    if (!Takes(opening)) return false;
    if (Takes(closing)) return true;
    while (entry()) {
      if (!Takes(",")) return Takes(closing);
    }
    return false;
  }

  std::string_view rest_;
};

}  // namespace

Result<std::map<std::string, JsonList>> ReadJsonLists(std::string_view text) {
  // Counting brackets and commas first bounds the recursion, and the memory.
  constexpr ptrdiff_t kMostContainers = 64, kMostValues = 8 * kElementsPerBlob;
  if (std::ranges::count(text, '[') + std::ranges::count(text, '{') > kMostContainers ||
      std::ranges::count(text, ',') > kMostValues) {
    return Invalid("the JSON has more than ", kMostContainers, " arrays and objects, or more than ",
                   kMostValues, " values");
  }
  JsonReader json(text);
  std::map<std::string, JsonList> lists;
  const bool whole = json.Object([&](const std::string& name) {
    JsonList& list = lists[name] = std::nullopt;
    if (!json.Sees("[")) return json.AnyValue();
    list.emplace();
    return json.List([&] {
      std::optional<std::string>& entry = list->emplace_back();
      return json.Sees("\"") ? json.String(entry.emplace()) : json.AnyValue();
    });
  });
  const std::string_view rest = Trim(json.rest());
  if (whole && rest.empty()) return lists;
  if (rest.empty()) return Invalid("bad JSON: it ends too soon");
  return Invalid("bad JSON: line ", 1 + std::count(text.data(), rest.data(), '\n'),
                 " goes wrong at \"", Escape(rest.substr(0, 24)), "\"");
}

}  // namespace fk20
