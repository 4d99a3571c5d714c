#include "client/formats/decimal.h"

#include <openssl/bn.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr size_t kMaxDigits = 78;  // Of a number below 2^256.

bool IsNumber(std::string_view word) {
  return !word.empty() && word.size() <= kMaxDigits &&
         std::ranges::all_of(word, absl::ascii_isdigit);
}

std::vector<std::string_view> Words(std::string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(" \t\r\n\v\f,;\"'"), absl::SkipEmpty());
}

// Read as elements, the bytes of one blob would make 32 others.
bool LooksLikeBytes(std::string_view head) {
  const std::vector<std::string_view> words = Words(head);
  const auto is_byte = [](std::string_view word) {
    return word.size() < 3 || (word.size() == 3 && word <= "255");
  };
  return words.size() > kElementsPerBlob && std::ranges::all_of(words, is_byte) &&
         head.find_first_of("123456789") != head.npos;
}

}  // namespace

std::optional<std::string> ParseDecimal(std::string_view digits) {
  BIGNUM* number = nullptr;
  if (!IsNumber(digits) || BN_dec2bn(&number, std::string(digits).c_str()) == 0) return {};
  std::string bytes(kBytesPerElement, '\0');
  const int size = BN_bn2binpad(number, reinterpret_cast<uint8_t*>(bytes.data()), bytes.size());
  BN_free(number);
  return size < 0 ? std::nullopt : std::optional(std::move(bytes));
}

// Wrapped hex has lines of one width, and soon a letter or a leading zero.
bool LooksLikeDecimals(std::string_view head) {
  const auto allowed = [](char c) { return absl::ascii_isdigit(c) || IsPunctuation(c); };
  if (!std::ranges::all_of(head, allowed)) return false;
  const std::vector<std::string_view> words = Words(head);
  const auto plain = [](std::string_view word) {
    return IsNumber(word) && (word[0] != '0' || word.size() == 1);
  };
  if (words.size() < 2 || !std::ranges::all_of(words, plain)) return false;
  const size_t width = words[0].size();
  const bool wrapped = (width == 1 || width % 2 == 0) &&
                       std::all_of(words.begin(), words.end() - 1,
                                   [&](std::string_view word) { return word.size() == width; });
  return !wrapped || head.size() < 2 * kBytesPerBlob;
}

absl::Status ReadDecimals(Input& text, const ItemSink& sink) {
  if (LooksLikeBytes(text.Peek(kHeadBytes))) {
    return BadInput("its numbers are all below 256, so they may be bytes or elements; give hex");
  }
  std::string blob;
  size_t line = 1, blobs = 0;
  while (!text.AtEnd()) {
    if (const char next = text.Peek(1)[0]; IsPunctuation(next)) {
      line += next == '\n';
      text.Skip(1);
      continue;
    }
    std::string_view word = text.PeekLine(kMaxDigits + 1);
    word = {word.begin(), std::ranges::find_if(word, IsPunctuation)};
    const std::optional<std::string> element = ParseDecimal(word);
    if (!element) {
      return BadInput("line %d: %s is not a decimal number of 256 bits", line,
                      absl::CHexEscape(word));
    }
    text.Skip(word.size());
    blob += *element;
    if (blob.size() < kBytesPerBlob) continue;
    FK20_RETURN_IF_ERROR(sink(Draft{.record = {.blob = absl::Cord(std::exchange(blob, {}))}}));
    ++blobs;
  }
  if (blob.empty()) return absl::OkStatus();
  return BadInput("blob %d is truncated: it has %d of %d decimal elements", blobs,
                  blob.size() / kBytesPerElement, kElementsPerBlob);
}

}  // namespace fk20::formats
