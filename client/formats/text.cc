#include "client/formats/text.h"

#include <algorithm>
#include <cstring>

#include "absl/log/absl_check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "kernels/spec.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr std::string_view kSeparators = " \t\r\n\v\f,;";
constexpr std::string_view kQuotes = "\"'";
constexpr size_t kDigitsPerStep = 64 << 10;

bool IsSpace(std::string_view text) { return !text.empty() && absl::ascii_isspace(text[0]); }

// The digits have been counted and checked, so this cannot fail.
void AppendDecoded(std::string digits, Alphabet alphabet, std::string& bytes) {
  std::string decoded;
  if (alphabet == Alphabet::kHex) {
    ABSL_CHECK(absl::HexStringToBytes(digits, &decoded));
  } else {
    std::ranges::replace(digits, '-', '+');
    std::ranges::replace(digits, '_', '/');
    ABSL_CHECK(absl::Base64Unescape(digits, &decoded));
  }
  bytes += decoded;
}

}  // namespace

bool HasHexPrefix(std::string_view text) { return absl::StartsWithIgnoreCase(text, "0x"); }

bool IsPunctuation(char c) {
  return absl::StrContains(kSeparators, c) || absl::StrContains(kQuotes, c);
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

size_t CountDigits(const char* text, Alphabet alphabet) {
  if (alphabet == Alphabet::kBase64) {
    return std::strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_");
  }
  // strspn is vectorised for up to 16 characters, so the two cases take turns.
  size_t count = 0;
  for (size_t upper = 1; upper > 0; count += upper) {
    count += std::strspn(text + count, "0123456789abcdef");
    upper = std::strspn(text + count, "0123456789ABCDEF");
  }
  return count;
}

bool ValueReader::Next() {
  while (!text_.AtEnd() && absl::StrContains(kSeparators, text_.Peek(1)[0])) SkipCharacter();
  if (text_.AtEnd()) return false;
  quote_ = absl::StrContains(kQuotes, text_.Peek(1)[0]) ? text_.Peek(1)[0] : '\0';
  if (quote_) SkipCharacter();
  if (hex() && HasHexPrefix(text_.Peek(2))) {
    SkipCharacter();
    SkipCharacter();
  }
  digits_ = digits_on_line_ = digits_in_word_ = padding_ = 0;
  pending_.clear();
  in_value_ = true;
  return true;
}

absl::Status ValueReader::Decode(std::string& bytes) {
  while (in_value_ && pending_.size() < kDigitsPerStep) FK20_RETURN_IF_ERROR(Gather());
  const size_t whole = pending_.size() - (in_value_ ? pending_.size() % 4 : 0);
  AppendDecoded(pending_.substr(0, whole), alphabet_, bytes);
  pending_.erase(0, whole);
  return absl::OkStatus();
}

absl::StatusOr<std::string> ValueReader::TakeHexBlob() {
  if (!hex()) return "";
  pending_.reserve(2 + 2 * kBytesPerBlob);
  pending_ = "0x";
  while (in_value_ && digits_ <= 2 * kBytesPerBlob) FK20_RETURN_IF_ERROR(Gather());
  if (digits_ == 2 * kBytesPerBlob) return std::exchange(pending_, {});
  pending_.erase(0, 2);
  return "";
}

// Consumes a run of digits, a white space, or the value's end.
absl::Status ValueReader::Gather() {
  // A last zero may turn out to begin the next "0x".
  if (text_.PeekSome() == "0") text_.Peek(2);
  const std::string_view text = text_.PeekSome();
  size_t run = CountDigits(text.data(), alphabet_);
  if (hex() && run > 0 &&
      (HasHexPrefix(text.substr(run - 1)) || (run > 1 && text.substr(run - 1) == "0"))) {
    --run;
  }
  if (run > 0) {
    pending_ += text.substr(0, run);
    digits_ += run;
    digits_on_line_ += run;
    digits_in_word_ += run;
    column_ += run;
    text_.Skip(run);
    return absl::OkStatus();
  }
  if (!IsSpace(text)) {
    FK20_RETURN_IF_ERROR(SkipEnding());
    return Close();
  }
  const bool line_ends = text[0] == '\n' || text[0] == '\r';
  const auto bytes = [&](size_t digits) { return hex() ? digits / 2 : digits / 4 * 3; };
  const bool line_of_blobs =
      line_ends && bytes(digits_on_line_) >= kBytesPerBlob && bytes(digits_) % kBytesPerBlob == 0;
  if ((bytes(digits_in_word_) >= kBytesPerBlob || line_of_blobs) && !quote_ &&
      (hex() || digits_ % 4 == 0)) {
    return Close();
  }
  digits_in_word_ = 0;
  if (line_ends) digits_on_line_ = 0;
  SkipCharacter();
  return absl::OkStatus();
}

void ValueReader::SkipCharacter() {
  const bool line_ends = text_.Peek(1) == "\n";
  line_ += line_ends;
  column_ = line_ends ? 1 : column_ + 1;
  text_.Skip(1);
}

// Base64's padding, and the closing quote.
absl::Status ValueReader::SkipEnding() {
  while (!hex() && (digits_ + padding_) % 4 != 0 &&
         (text_.Peek(1) == "=" || IsSpace(text_.Peek(1)))) {
    padding_ += text_.Peek(1) == "=";
    SkipCharacter();
  }
  while (quote_ && IsSpace(text_.Peek(1))) SkipCharacter();
  const std::string_view next = text_.PeekSome();
  if (quote_ && next.empty()) return Error("the closing quote is missing, so it may be truncated");
  const bool ended = quote_ ? next[0] == quote_
                            : next.empty() || absl::StrContains(kSeparators, next[0]) ||
                                  HasHexPrefix(next) || padding_ > 0;
  if (!ended) {
    return Error(absl::StrFormat("'%s' is not a %s digit", absl::CHexEscape(next.substr(0, 1)),
                                 hex() ? "hex" : "base64"));
  }
  if (quote_) SkipCharacter();
  return absl::OkStatus();
}

absl::Status ValueReader::Close() {
  in_value_ = false;
  if (hex() && digits_ % 2 != 0) {
    return Error(absl::StrFormat("the value ends after an odd number of hex digits, %d", digits_));
  }
  // Without its padding, one value would run into the next and shift all of its bits.
  if (!hex() && ((digits_ + padding_) % 4 != 0 || padding_ > 2)) {
    return Error(absl::StrFormat(
        "%d base64 digits and %d of padding are not whole bytes, so it may be truncated", digits_,
        padding_));
  }
  return absl::OkStatus();
}

absl::Status ValueReader::Error(std::string_view cause) const {
  return BadInput("line %d, column %d: %s", line_, column_, cause);
}

absl::StatusOr<std::string> DecodeValue(std::string text) {
  std::string bytes;
  if (HasHexPrefix(text) && absl::HexStringToBytes(std::string_view(text).substr(2), &bytes)) {
    return bytes;
  }
  const Alphabet alphabet = GuessAlphabet(text);
  Input input(std::move(text));
  ValueReader reader(input, alphabet);
  bytes.clear();
  if (!reader.Next()) return bytes;
  for (size_t before = std::string::npos; bytes.size() != before;) {
    before = bytes.size();
    FK20_RETURN_IF_ERROR(reader.Decode(bytes));
  }
  if (reader.Next()) return BadInput("one string holds several values");
  return bytes;
}

std::string ToHex(std::string_view bytes) { return "0x" + absl::BytesToHexString(bytes); }

std::string ToHexList(std::string_view packed, size_t entry_bytes) {
  std::string list = "[";
  for (size_t at = 0; at < packed.size(); at += entry_bytes) {
    absl::StrAppend(&list, at ? ", \"0x" : "\"0x",
                    absl::BytesToHexString(packed.substr(at, entry_bytes)), "\"");
  }
  list += "]";
  return list;
}

}  // namespace fk20::formats
