#include "client/formats/text.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr size_t kChunkBytes = 64 << 10;
constexpr std::string_view kSeparators = " \t\r\n\v\f,;";
constexpr std::string_view kQuotes = "\"'";

struct Encoding {
  size_t width;
  bool big_endian;
  std::string_view byte_order_mark;

  uint32_t UnitAt(std::string_view bytes, size_t at) const {
    uint32_t unit = 0;
    for (size_t i = 0; i < width; ++i) {
      unit = unit << 8 | static_cast<uint8_t>(bytes[at + (big_endian ? i : width - 1 - i)]);
    }
    return unit;
  }
};

constexpr Encoding kEncodings[] = {{1, false, "\xef\xbb\xbf"},
                                   {2, false, "\xff\xfe"},
                                   {2, true, "\xfe\xff"},
                                   {4, false, {"\xff\xfe\0\0", 4}},
                                   {4, true, {"\0\0\xfe\xff", 4}}};

// Text has no control characters, and here it is mostly ASCII.
bool IsText(std::string_view head, const Encoding& encoding) {
  size_t ascii = 0;
  for (size_t at = 0; at + encoding.width <= head.size(); at += encoding.width) {
    const uint32_t unit = encoding.UnitAt(head, at);
    if (unit < 0x20 && !absl::ascii_isspace(unit)) return false;
    ascii += unit < 0x7f;
  }
  return 2 * ascii * encoding.width >= head.size();
}

// No format gives a meaning to a character beyond ASCII, so those of wide text become '?'.
absl::Status Narrow(Input& bytes, const Encoding& encoding, std::string& text) {
  const std::string_view chunk = bytes.Peek(kChunkBytes);
  bytes.Skip(chunk.size());
  if (encoding.width == 1) {
    text += chunk;
    return absl::OkStatus();
  }
  if (chunk.size() % encoding.width != 0) {
    return BadInput("the UTF-%d text ends inside a character", 8 * encoding.width);
  }
  for (size_t at = 0; at < chunk.size(); at += encoding.width) {
    const uint32_t unit = encoding.UnitAt(chunk, at);
    text += unit < 0x80 ? static_cast<char>(unit) : '?';
  }
  return absl::OkStatus();
}

// Each character's value, or -1. The two alphabets are spellings of the same digits.
constexpr std::array<int8_t, 256> DigitValues(std::string_view one, std::string_view other) {
  std::array<int8_t, 256> values;
  values.fill(-1);
  for (size_t i = 0; i < one.size(); ++i) {
    values[static_cast<uint8_t>(one[i])] = static_cast<int8_t>(i);
    values[static_cast<uint8_t>(other[i])] = static_cast<int8_t>(i);
  }
  return values;
}

constexpr auto kHexValues = DigitValues("0123456789abcdef", "0123456789ABCDEF");
constexpr auto kBase64Values =
    DigitValues("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
                "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");

bool HasHexPrefix(std::string_view text) {
  return text.size() >= 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
}

bool IsPunctuation(char c) {
  return absl::StrContains(kSeparators, c) || absl::StrContains(kQuotes, c);
}

}  // namespace

std::optional<Input> AsText(Input& bytes) {
  const std::string_view head = bytes.Peek(kHeadBytes);
  for (const Encoding& encoding : kEncodings) {
    const size_t mark =
        head.starts_with(encoding.byte_order_mark) ? encoding.byte_order_mark.size() : 0;
    if (!IsText(head.substr(mark), encoding)) continue;
    bytes.Skip(mark);
    return Input([&bytes, &encoding](std::string& text) { return Narrow(bytes, encoding, text); });
  }
  return std::nullopt;
}

// In base64, nothing that we read begins with a digit: its first byte would be 0xd0 or more. And
// only zeros are likely to look like hex for long.
Alphabet GuessAlphabet(std::string_view head) {
  head = {std::ranges::find_if_not(head, IsPunctuation), head.end()};
  if (head.empty() || absl::ascii_isdigit(head[0])) return Alphabet::kHex;
  const bool hex = !head.starts_with("AAAAAAAAAAAAAAAA") && std::ranges::all_of(head, [](char c) {
    return absl::ascii_isxdigit(c) || IsPunctuation(c);
  });
  return hex ? Alphabet::kHex : Alphabet::kBase64;
}

bool ValueReader::Next() {
  while (!text_.AtEnd() && absl::StrContains(kSeparators, text_.Peek(1)[0])) Advance(text_.Peek(1));
  if (text_.AtEnd()) return false;
  quote_ = absl::StrContains(kQuotes, text_.Peek(1)[0]) ? text_.Peek(1)[0] : '\0';
  if (quote_) Advance(text_.Peek(1));
  if (alphabet_ == Alphabet::kHex && HasHexPrefix(text_.Peek(2))) Advance(text_.Peek(2));
  digits_ = 0;
  bit_count_ = 0;
  in_value_ = true;
  return true;
}

absl::Status ValueReader::Decode(std::string& bytes) {
  const bool hex = alphabet_ == Alphabet::kHex;
  const std::array<int8_t, 256>& values = hex ? kHexValues : kBase64Values;
  const int digit_bits = hex ? 4 : 6;
  for (const size_t before = bytes.size(); in_value_ && bytes.size() == before;) {
    const std::string_view chunk = text_.Peek(kChunkBytes + 1);  // One more, to see all of a "0x".
    const size_t end = std::min(chunk.size(), kChunkBytes);
    size_t at = 0;
    for (; at < end; ++at) {
      const int value = values[static_cast<uint8_t>(chunk[at])];
      if (value < 0 && absl::ascii_isspace(chunk[at])) continue;
      if (value < 0 || (hex && HasHexPrefix(chunk.substr(at)))) break;
      ++digits_;
      bits_ = bits_ << digit_bits | value;
      bit_count_ += digit_bits;
      if (bit_count_ >= 8) {
        bit_count_ -= 8;
        bytes += static_cast<char>(bits_ >> bit_count_);
      }
    }
    Advance(chunk.substr(0, at));
    if (at < kChunkBytes) FK20_RETURN_IF_ERROR(Finish());
  }
  return absl::OkStatus();
}

void ValueReader::Advance(std::string_view consumed) {
  column_ += consumed.size();
  for (size_t at = 0; (at = consumed.find('\n', at)) != std::string_view::npos; ++at) {
    ++line_;
    column_ = consumed.size() - at;
  }
  text_.Skip(consumed.size());
}

// Consumes what ends the value.
absl::Status ValueReader::Finish() {
  in_value_ = false;
  const bool hex = alphabet_ == Alphabet::kHex;
  int padding = 0;
  while (!hex &&
         (text_.Peek(1) == "=" || (!text_.AtEnd() && absl::ascii_isspace(text_.Peek(1)[0])))) {
    padding += text_.Peek(1) == "=";
    Advance(text_.Peek(1));
  }
  const std::string_view next = text_.Peek(2);
  if (quote_ && next.empty()) return Error("the closing quote is missing, so it may be truncated");
  const bool ended = quote_ ? next[0] == quote_
                            : next.empty() || absl::StrContains(kSeparators, next[0]) ||
                                  HasHexPrefix(next) || padding > 0;
  if (!ended) {
    return Error(absl::StrFormat("'%s' is not a %s digit", absl::CHexEscape(next.substr(0, 1)),
                                 hex ? "hex" : "base64"));
  }
  if (hex && bit_count_ != 0) {
    return Error(absl::StrFormat("the value ends after an odd number of hex digits, %d", digits_));
  }
  // Without its padding, one value would run into the next and shift all of its bits.
  if (!hex && (2 * padding != bit_count_ || padding > 2)) {
    return Error(absl::StrFormat(
        "%d base64 digits and %d of padding are not whole bytes, so it may be truncated", digits_,
        padding));
  }
  if (quote_) Advance(next.substr(0, 1));
  return absl::OkStatus();
}

absl::Status ValueReader::Error(std::string_view cause) const {
  return BadInput("line %d, column %d: %s", line_, column_, cause);
}

absl::StatusOr<std::string> DecodeValue(std::string text) {
  const Alphabet alphabet = GuessAlphabet(text);
  Input input(std::move(text));
  ValueReader reader(input, alphabet);
  std::string bytes;
  if (!reader.Next()) return bytes;
  for (size_t before = std::string::npos; bytes.size() != before;) {
    before = bytes.size();
    FK20_RETURN_IF_ERROR(reader.Decode(bytes));
  }
  if (reader.Next()) return BadInput("one string holds several values");
  return bytes;
}

std::string ToHex(std::string_view bytes) { return "0x" + absl::BytesToHexString(bytes); }

}  // namespace fk20::formats
