// Bytes written as text: the character encodings, hex and base64.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/formats/input.h"

namespace fk20::formats {

// How much of an input decides what it is: enough for a whole blob in any spelling.
inline constexpr size_t kHeadBytes = 300 << 10;

// If `bytes` is text in UTF-8, UTF-16 or UTF-32, with or without a byte order mark, returns that
// text with one byte for each ASCII character. It reads from `bytes`, which must outlive it.
std::optional<Input> AsText(Input& bytes);

enum class Alphabet : uint8_t { kHex, kBase64 };

// For text that begins with `head`.
Alphabet GuessAlphabet(std::string_view head);

// Reads a list of hex or base64 values. White space may stand anywhere, so a line break alone does
// not end a value. A quote, a comma, the next "0x" and base64's padding do.
class ValueReader {
 public:
  ValueReader(Input& text, Alphabet alphabet) : text_(text), alphabet_(alphabet) {}

  // Moves to the next value, once the last is used up. False if there is none.
  bool Next();

  // Appends some more of the value, or nothing at its end: an Input::Source. Errors name the line
  // and the column.
  absl::Status Decode(std::string& bytes);

  // Where the reader stands, counting from 1.
  size_t line() const { return line_; }

 private:
  void Advance(std::string_view consumed);
  absl::Status Finish();
  absl::Status Error(std::string_view cause) const;

  Input& text_;
  const Alphabet alphabet_;
  size_t line_ = 1;
  size_t column_ = 1;

  bool in_value_ = false;
  char quote_ = 0;  // The one that opened the value, if any.
  size_t digits_ = 0;
  uint32_t bits_ = 0;  // Its low `bit_count_` bits are not yet part of a byte.
  int bit_count_ = 0;
};

// One value, in either alphabet.
absl::StatusOr<std::string> DecodeValue(std::string text);

// "0x" and lower-case digits.
std::string ToHex(std::string_view bytes);

}  // namespace fk20::formats
