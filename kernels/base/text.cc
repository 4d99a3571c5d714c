#include "kernels/base/text.h"

#include <cerrno>
#include <charconv>
#include <cstdint>
#include <memory>

namespace fk20 {

std::string ToHex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const uint8_t byte : bytes) hex += {kDigits[byte / 16], kDigits[byte % 16]};
  return hex;
}

std::optional<std::string> FromHex(std::string_view hex) {
  if (hex.size() % 2 != 0) return std::nullopt;
  std::string bytes(hex.size() / 2, '\0');
  for (size_t i = 0; i < bytes.size(); ++i) {
    const char *first = hex.data() + 2 * i, *end = first + 2;
    if (std::from_chars(first, end, reinterpret_cast<uint8_t&>(bytes[i]), 16).ptr != end) {
      return std::nullopt;
    }
  }
  return bytes;
}

std::string Escape(std::string_view text) {
  std::string escaped;
  for (const char& c : text) {
    const bool control = static_cast<uint8_t>(c) < ' ' || c == '\x7f';
    escaped += control ? "\\x" + ToHex({&c, 1}) : std::string(1, c);
  }
  return escaped;
}

std::string_view Trim(std::string_view text) {
  const size_t first = text.find_first_not_of(kWhitespace);
  if (first == text.npos) return {};
  return text.substr(first, text.find_last_not_of(kWhitespace) + 1 - first);
}

bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<size_t> ToCount(std::string_view text) {
  text = Trim(text);
  Consume(text, "+");
  size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return count;
}

std::optional<std::string> ReadRest(std::FILE* file, size_t limit) {
  std::string content;
  char buffer[1 << 12];
  while (const size_t count = std::fread(buffer, 1, sizeof(buffer), file)) {
    if (content.append(buffer, count).size() > limit) break;
  }
  if (std::ferror(file) != 0) return std::nullopt;
  return content;
}

std::optional<std::string> ReadFile(const char* path, size_t limit) {
  const auto close = [](std::FILE* file) {
    const int cause = errno;
    std::fclose(file);
    errno = cause;
  };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path, "rbe"), close);
  return file ? ReadRest(file.get(), limit) : std::nullopt;
}

}  // namespace fk20
