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

// The next kHeadBytes, or only the first line if that is JSON or as long as a blob: the writer of
// such a line may be waiting for its answer.
std::string_view PeekHead(Input& input);

// If `bytes` is text in UTF-8, UTF-16 or UTF-32, with or without a byte order mark, returns that
// text in UTF-8. It reads from `bytes`, which must outlive it.
std::optional<Input> AsText(Input& bytes);

enum class Alphabet : uint8_t { kHex, kBase64 };

// For text that begins with `head`.
Alphabet GuessAlphabet(std::string_view head);

// How many digits the text begins with. A zero byte must end it.
size_t CountDigits(const char* text, Alphabet alphabet);

// What may stand between values and around them.
bool IsPunctuation(char c);

bool HasHexPrefix(std::string_view text);

// Reads a list of hex or base64 values. White space may stand anywhere, so it ends a value only
// after a word as long as a blob, or a line of whole blobs. A quote, a comma, the next "0x" and
// base64's padding always do.
class ValueReader {
 public:
  ValueReader(Input& text, Alphabet alphabet, size_t first_line = 1)
      : text_(text), alphabet_(alphabet), line_(first_line) {}

  // Moves to the next value, once the last is used up. False if there is none.
  bool Next();

  // Appends some more of the value, or nothing at its end: an Input::Source. Errors name the line
  // and the column.
  absl::Status Decode(std::string& bytes);

  // In place of Decode, the value as "0x" and its digits if it is the hex of just one blob.
  // Otherwise nothing, and Decode gives the value.
  absl::StatusOr<std::string> TakeHexBlob();

  // Where the reader stands, counting from 1.
  size_t line() const { return line_; }

 private:
  bool hex() const { return alphabet_ == Alphabet::kHex; }
  absl::Status Gather();
  void SkipCharacter();
  absl::Status SkipEnding();
  absl::Status Close();
  absl::Status Error(std::string_view cause) const;

  Input& text_;
  const Alphabet alphabet_;
  size_t line_;
  size_t column_ = 1;

  bool in_value_ = false;
  char quote_ = 0;  // The one that opened the value, if any.
  size_t digits_ = 0;
  size_t digits_on_line_ = 0;
  size_t digits_in_word_ = 0;
  size_t padding_ = 0;
  std::string pending_;  // Digits that are not yet decoded.
};

// One value, in either alphabet.
absl::StatusOr<std::string> DecodeValue(std::string text);

// A stranger's text as it is, or with C's escapes if it has control characters.
std::string Printable(std::string_view text);

// "0x" and lower-case digits.
std::string ToHex(std::string_view bytes);

// Packed values as a JSON list of those.
std::string ToHexList(std::string_view packed, size_t entry_bytes);

}  // namespace fk20::formats
