// Feeds text to the JSON parser, all but the digits.
#pragma once

#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "client/formats/input.h"
#include "client/formats/record.h"
#include "client/formats/text.h"

namespace fk20::formats {

// Nearly all of a blob file is strings of hex, which the parser would take a character at a time.
// So the digits that a string begins with are lifted out at once, and the parser sees the rest. It
// keeps all that it reads of a token, so the feed also cuts it off if one is too long.
class JsonFeed {
 public:
  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    char operator*() const { return feed->text_.Peek(1)[0]; }
    Iterator& operator++() {
      feed->Advance();
      return *this;
    }
    // Any iterator is compared only with the end.
    bool operator==(const Iterator&) const { return feed->AtEnd(); }

    JsonFeed* feed;
  };

  explicit JsonFeed(Input& text) : text_(text) {}

  Iterator iterator() { return {this}; }
  void StartToken() { token_bytes_ = 0; }
  bool overflowed() const { return token_bytes_ > kMaxJsonValueBytes; }

  // The whole of the string or key that the parser has just reported as `rest`.
  std::string Complete(std::string_view rest) {
    return std::move(std::exchange(lifted_, {}) += rest);
  }

  // False if nothing else is left.
  bool SkipWhiteSpace() {
    while (!AtEnd() && absl::ascii_isspace(text_.Peek(1)[0])) Advance();
    return !AtEnd();
  }

 private:
  bool AtEnd() { return overflowed() || text_.AtEnd(); }

  void Advance() {
    const char c = text_.Peek(1)[0];
    text_.Skip(1);
    ++token_bytes_;
    if (std::exchange(escaped_, c == '\\' && !escaped_) || c != '"') return;
    in_string_ = !in_string_;
    if (in_string_) LiftDigits();
  }

  void LiftDigits() {
    const bool hex = HasHexPrefix(text_.Peek(2));
    if (hex) Lift(text_.Peek(2));
    for (size_t run = 1; run > 0 && !overflowed();) {
      const std::string_view text = text_.PeekSome();
      run = CountDigits(text.data(), hex ? Alphabet::kHex : Alphabet::kBase64);
      if (hex && run == text.size()) lifted_.reserve(2 + 2 * kBytesPerBlob);
      Lift(text.substr(0, run));
    }
  }

  void Lift(std::string_view digits) {
    lifted_ += digits;
    token_bytes_ += digits.size();
    text_.Skip(digits.size());
  }

  Input& text_;
  std::string lifted_;
  size_t token_bytes_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;  // The last character was a backslash that escapes the next.
};

}  // namespace fk20::formats
