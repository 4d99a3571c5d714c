// The part of text.h that tells text from bytes, and makes it UTF-8.
#include <simdutf.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "client/formats/text.h"
#include "kernels/spec.h"

namespace fk20::formats {
namespace {

using Encoding = simdutf::encoding_type;

constexpr size_t kChunkBytes = 64 << 10;
constexpr size_t kGlanceBytes = 64;
// A raw blob may begin with '[' and a short line by chance. None begins with '{'.
constexpr size_t kLongLine = 1024;

// Without a mark, the zeros around the first character tell, since it is ASCII (RFC 4627).
Encoding EncodingOfUnmarked(std::string_view head) {
  if (head.size() < 4) return Encoding::UTF8;
  if (head[0] == 0) return head[1] == 0 ? Encoding::UTF32_BE : Encoding::UTF16_BE;
  if (head[1] == 0) return head[2] == 0 ? Encoding::UTF32_LE : Encoding::UTF16_LE;
  return Encoding::UTF8;
}

size_t UnitBytes(Encoding encoding) {
  return encoding == Encoding::UTF32_LE || encoding == Encoding::UTF32_BE ? 4 : 2;
}

template <typename Unit>
std::basic_string<Unit> UnitsOf(std::string bytes, bool big_endian) {
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  for (size_t i = 0; big_endian && i < units.size(); ++i) {
    std::reverse(&bytes[i * sizeof(Unit)], &bytes[(i + 1) * sizeof(Unit)]);
  }
  std::memcpy(units.data(), bytes.data(), units.size() * sizeof(Unit));
  return units;
}

// Appends the whole characters of wide text, and returns how many bytes they took: none if invalid.
size_t Transcode(std::string_view wide, Encoding encoding, std::string& text) {
  const bool big_endian = encoding == Encoding::UTF16_BE || encoding == Encoding::UTF32_BE;
  const size_t before = text.size();
  text.resize(before + 2 * wide.size());
  size_t count = 0, written = 0;
  if (UnitBytes(encoding) == 2) {
    const auto units = UnitsOf<char16_t>(std::string(wide), big_endian);
    count = simdutf::trim_partial_utf16le(units.data(), units.size());
    written = simdutf::convert_utf16le_to_utf8(units.data(), count, &text[before]);
  } else {
    const auto units = UnitsOf<char32_t>(std::string(wide), big_endian);
    count = units.size();
    written = simdutf::convert_utf32_to_utf8(units.data(), count, &text[before]);
  }
  text.resize(before + written);
  return written == 0 ? 0 : count * UnitBytes(encoding);
}

// Text has no control characters. Unless a mark or a brace vouches for it, it is mostly ASCII.
bool IsText(std::string_view head, Encoding encoding, bool marked) {
  std::string narrow;
  if (encoding != Encoding::UTF8) {
    if (!head.empty() && Transcode(head, encoding, narrow) == 0) return false;
    head = narrow;
  }
  size_t ascii = 0;
  for (const uint8_t byte : head) {
    if (byte < 0x20 && !absl::ascii_isspace(byte)) return false;
    ascii += byte < 0x7f;
  }
  return marked || head.starts_with('{') || head.size() <= kGlanceBytes || 2 * ascii >= head.size();
}

absl::Status ReadText(Input& bytes, Encoding encoding, std::string& text) {
  if (encoding == Encoding::UTF8) {
    bytes.MoveSome(text);
    return absl::OkStatus();
  }
  const std::string_view chunk = bytes.Peek(kChunkBytes);
  const size_t used = Transcode(chunk, encoding, text);
  bytes.Skip(used);
  if (used > 0 || chunk.empty()) return absl::OkStatus();
  return BadInput("the UTF-%d text %s", 8 * UnitBytes(encoding),
                  chunk.size() < 4 ? "ends inside a character" : "has an invalid character");
}

}  // namespace

std::string_view PeekHead(Input& input) {
  const std::string_view line = input.PeekLine(kHeadBytes);
  const bool decides = line.starts_with('{') || line.size() > kBytesPerBlob ||
                       (line.starts_with('[') && line.size() > kLongLine);
  return decides ? line : input.Peek(kHeadBytes);
}

std::string Printable(std::string_view text) {
  // Terminals also obey U+0080 to U+009F.
  const auto is_c1 = [](char lead, char next) { return lead == '\xc2' && (next & 0xe0) == 0x80; };
  if (std::ranges::adjacent_find(text, is_c1) != text.end()) return absl::CHexEscape(text);
  return std::ranges::any_of(text, absl::ascii_iscntrl) ? absl::Utf8SafeCHexEscape(text)
                                                        : std::string(text);
}

std::optional<Input> AsText(Input& bytes) {
  std::string_view head = PeekHead(bytes);
  Encoding encoding = simdutf::BOM::check_bom(head.data(), head.size());
  const size_t mark = simdutf::BOM::bom_byte_size(encoding);
  if (mark == 0) encoding = EncodingOfUnmarked(head);
  head.remove_prefix(mark);
  // A glance is enough to turn most raw blobs away.
  if (!IsText(head.substr(0, kGlanceBytes), encoding, mark > 0) ||
      !IsText(head, encoding, mark > 0)) {
    return std::nullopt;
  }
  bytes.Skip(mark);
  return Input([&bytes, encoding](std::string& text) { return ReadText(bytes, encoding, text); });
}

}  // namespace fk20::formats
