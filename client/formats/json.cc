#include "client/formats/json.h"

#include <iterator>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/formats/json_fields.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

using Json = nlohmann::json;

// Under a name that we do not know, a string this long is taken for data, and a shorter one for a
// note or a hash.
constexpr size_t kLongString = 16 << 10;
constexpr size_t kMaxQuoted = 80;

// Feeds the parser, which keeps all that it reads of a token, and cuts it off if one is too long.
class Characters {
 public:
  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    char operator*() const { return characters->chunk_.front(); }
    Iterator& operator++() {
      characters->chunk_.remove_prefix(1);
      return *this;
    }
    // Any iterator is compared only with the end.
    bool operator==(const Iterator&) const { return characters->AtEnd(); }

    Characters* characters;
  };

  explicit Characters(Input& text) : text_(text) {}

  Iterator iterator() { return {this}; }
  void StartToken() { token_bytes_ = 0; }
  bool overflowed() const { return token_bytes_ > kMaxJsonValueBytes + kChunkBytes; }

  // False if nothing else is left.
  bool SkipWhiteSpace() {
    while (!AtEnd() && absl::ascii_isspace(chunk_.front())) chunk_.remove_prefix(1);
    return !AtEnd();
  }

 private:
  static constexpr size_t kChunkBytes = 64 << 10;

  bool AtEnd() {
    if (chunk_.empty() && !overflowed()) {
      chunk_ = text_.Peek(kChunkBytes);
      text_.Skip(chunk_.size());
      token_bytes_ += chunk_.size();
    }
    return chunk_.empty();
  }

  Input& text_;
  std::string_view chunk_;
  size_t token_bytes_ = 0;
};

// An object or a list that the parser is inside of.
struct Level {
  bool is_list = false;
  Field field = Field::kOther;  // Of the current member. A list has that of the member it is in.
  bool ignored = false;         // It lies within a member that is.

  std::string key;
  std::set<std::pair<Field, std::string>> known_keys;
  ObjectFields fields;

  size_t index = 0;
  bool has_data = false;
  bool has_other_values = false;
};

// nlohmann's SAX interface, whose method names these are.
class Walker {
 public:
  Walker(Characters& characters, const JsonVisitor& visitor)
      : characters_(characters), visitor_(visitor) {}

  const absl::Status& status() const { return status_; }

  bool null() { return Step(OnNull()); }
  bool boolean(bool) { return Step(OnOtherValue()); }
  bool number_integer(int64_t) { return Step(OnOtherValue()); }
  bool number_unsigned(uint64_t number) { return Step(OnNumber(number)); }
  bool number_float(double, const std::string&) { return Step(OnOtherValue()); }
  bool binary(Json::binary_t&) { return Step(OnOtherValue()); }
  bool string(std::string& text) { return Step(OnString(std::move(text))); }
  bool key(std::string& key) { return Check(OnKey(key)); }
  bool start_object(size_t) { return Check(Enter(false)); }
  bool start_array(size_t) { return Check(Enter(true)); }
  bool end_object() { return Step(Leave()); }
  bool end_array() { return Step(Leave()); }

  bool parse_error(size_t, const std::string&, const Json::exception& error) {
    if (characters_.overflowed()) {
      return Check(BadInput("a value is longer than the limit of %d bytes", kMaxJsonValueBytes));
    }
    // Drop the exception's id, and the token, which may be a whole blob.
    std::string_view message = error.what();
    message = message.substr(message.find("] ") + 2);
    message = message.substr(0, message.find("; last read"));
    return Check(BadInput("the JSON is malformed or truncated: %s", message.substr(0, 256)));
  }

 private:
  Field field() const { return levels_.empty() ? Field::kOther : levels_.back().field; }
  bool in_list() const { return !levels_.empty() && levels_.back().is_list; }

  // The object that the current value belongs to. There is one, if field() is a known one.
  ObjectFields& fields() {
    return std::ranges::find(levels_.rbegin(), levels_.rend(), false, &Level::is_list)->fields;
  }

  absl::Status Enter(bool is_list) {
    if (levels_.size() == kMaxJsonDepth) {
      return BadInput("the JSON is nested more than %d deep", kMaxJsonDepth);
    }
    levels_.push_back(
        {.is_list = is_list, .field = field(), .ignored = field() == Field::kIgnored});
    return absl::OkStatus();
  }

  absl::Status Leave() {
    ObjectFields fields = std::move(levels_.back().fields);
    levels_.pop_back();
    FK20_ASSIGN_OR_RETURN(std::vector<Record> records, fields.TakeRecords());
    for (Record& record : records) FK20_RETURN_IF_ERROR(visitor_.on_record(std::move(record)));
    return absl::OkStatus();
  }

  absl::Status OnKey(const std::string& key) {
    Level& level = levels_.back();
    level.key = absl::Utf8SafeCHexEscape(key.substr(0, kMaxQuoted));
    level.field = FieldNamed(key);
    if (level.ignored || (IsClaim(level.field) && !visitor_.with_claims)) {
      level.field = Field::kIgnored;
    }
    if (level.field > Field::kIgnored && !level.known_keys.emplace(level.field, level.key).second) {
      return BadInput("the name is repeated");
    }
    return absl::OkStatus();
  }

  absl::Status OnString(std::string text) {
    if (field() == Field::kIgnored) return absl::OkStatus();
    if (IsNumeric(field())) {  // The Beacon API quotes its numbers.
      uint64_t number = 0;
      return absl::SimpleAtoi(text, &number) ? OnNumber(number) : OnOtherValue();
    }
    if (field() == Field::kOther && text.size() < kLongString) {
      if (IsErrorMessage()) {
        return BadInput("this is an error response: %s",
                        absl::Utf8SafeCHexEscape(text.substr(0, kMaxQuoted)));
      }
      return OnOtherValue();
    }
    FK20_ASSIGN_OR_RETURN(std::string bytes, DecodeValue(std::move(text)));
    if (field() != Field::kOther) return fields().Add(field(), std::move(bytes));
    FK20_RETURN_IF_ERROR(KeepListUniform(&Level::has_data));
    return visitor_.on_bytes(std::move(bytes));
  }

  bool IsErrorMessage() const {
    return levels_.size() >= 2 && levels_.back().key == "message" &&
           levels_.end()[-2].key == "error";
  }

  absl::Status OnNumber(uint64_t number) {
    return IsNumeric(field()) ? fields().Add(field(), number) : OnOtherValue();
  }

  absl::Status OnNull() {
    if (field() == Field::kIgnored || (!in_list() && field() != Field::kBlob)) {
      return absl::OkStatus();
    }
    if (field() == Field::kOther) {
      visitor_.on_null(Path());
      return absl::OkStatus();
    }
    return IsNumeric(field()) ? OnOtherValue() : fields().Add(field(), std::nullopt);
  }

  absl::Status OnOtherValue() {
    if (field() == Field::kIgnored) return absl::OkStatus();
    if (field() == Field::kOther) return KeepListUniform(&Level::has_other_values);
    if (IsNumeric(field())) return BadInput("expected a whole number");
    return BadInput("expected a string of hex or base64");
  }

  // A short string among blobs is a truncated blob, and must not be passed over.
  absl::Status KeepListUniform(bool Level::* kind) {
    if (!in_list()) return absl::OkStatus();
    Level& list = levels_.back();
    list.*kind = true;
    if (!list.has_data || !list.has_other_values) return absl::OkStatus();
    return BadInput("the list has both blobs and values that are too short to be blobs");
  }

  // Ends a value.
  bool Step(const absl::Status& status) {
    if (!Check(status)) return false;
    if (in_list()) ++levels_.back().index;
    return true;
  }

  bool Check(const absl::Status& status) {
    characters_.StartToken();
    if (status.ok()) return true;
    const std::string path = Path();
    status_ = path.empty() ? status : BadInput("%s: %s", path, status.message());
    return false;
  }

  std::string Path() const {
    std::string path;
    for (const Level& level : levels_) {
      if (level.is_list) absl::StrAppend(&path, "[", level.index, "]");
      if (!level.key.empty()) absl::StrAppend(&path, path.empty() ? "" : ".", level.key);
    }
    return path;
  }

  Characters& characters_;
  const JsonVisitor& visitor_;
  std::vector<Level> levels_;
  absl::Status status_;
};

}  // namespace

absl::Status ReadJson(Input& text, const JsonVisitor& visitor) {
  Characters characters(text);
  Walker walker(characters, visitor);
  while (walker.status().ok() && characters.SkipWhiteSpace()) {
    Json::sax_parse(characters.iterator(), characters.iterator(), &walker,
                    Json::input_format_t::json, /*strict=*/false);
  }
  if (walker.status().ok() && characters.overflowed()) {
    return BadInput("there are more than %d bytes of white space", kMaxJsonValueBytes);
  }
  return walker.status();
}

std::string QuoteJson(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace fk20::formats
