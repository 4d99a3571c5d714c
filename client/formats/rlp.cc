#include "client/formats/rlp.h"

#include "client/formats/input.h"
#include "kernels/status_macros.h"

namespace fk20::formats::rlp {
namespace {

// A header's first byte is one of these bases plus the payload's size, or, for a long payload, plus
// kMaxShort plus the number of bytes that spell its size. A byte below both stands for itself.
constexpr uint8_t kStringBase = 0x80;
constexpr uint8_t kListBase = 0xc0;
constexpr size_t kMaxShort = 55;

bool StandsForItself(char byte) { return static_cast<uint8_t>(byte) < kStringBase; }

std::string Encode(uint8_t base, std::string_view payload) {
  std::string encoded;
  if (payload.size() > kMaxShort) {
    for (size_t rest = payload.size(); rest != 0; rest >>= 8) {
      encoded.insert(0, 1, static_cast<char>(rest));
    }
  }
  const size_t code = encoded.empty() ? payload.size() : kMaxShort + encoded.size();
  encoded.insert(0, 1, static_cast<char>(base + code));
  encoded += payload;
  return encoded;
}

}  // namespace

absl::StatusOr<Header> ReadHeader(std::string_view bytes) {
  if (bytes.empty()) return BadInput("the RLP is truncated");
  if (StandsForItself(bytes[0])) return Header{.payload_size = 1};
  const uint8_t first = bytes[0];
  Header header{.is_list = first >= kListBase, .size = 1};
  const size_t code = first - (header.is_list ? kListBase : kStringBase);
  bool canonical = true;
  if (code <= kMaxShort) {
    header.payload_size = code;
    canonical = header.is_list || code != 1 || bytes.size() < 2 || !StandsForItself(bytes[1]);
  } else {
    header.size += code - kMaxShort;
    if (bytes.size() < header.size) return BadInput("the RLP is truncated");
    for (const uint8_t byte : bytes.substr(1, header.size - 1)) {
      header.payload_size = header.payload_size << 8 | byte;
    }
    canonical = bytes[1] != 0 && header.payload_size > kMaxShort;
  }
  if (!canonical) return BadInput("an RLP length is not in its shortest form");
  return header;
}

absl::StatusOr<std::vector<Item>> Split(std::string_view payload, size_t max_items) {
  std::vector<Item> items;
  while (!payload.empty()) {
    if (items.size() == max_items) return BadInput("a list has more than %d items", max_items);
    FK20_ASSIGN_OR_RETURN(const Header header, ReadHeader(payload));
    if (header.payload_size > payload.size() - header.size) {
      return BadInput("item %d runs past the end of its list", items.size());
    }
    const std::string_view encoded = payload.substr(0, header.size + header.payload_size);
    items.push_back({header.is_list, encoded.substr(header.size), encoded});
    payload.remove_prefix(encoded.size());
  }
  return items;
}

std::string String(std::string_view bytes) {
  if (bytes.size() == 1 && StandsForItself(bytes[0])) return std::string(bytes);
  return Encode(kStringBase, bytes);
}

std::string List(std::string_view encoded_items) { return Encode(kListBase, encoded_items); }

}  // namespace fk20::formats::rlp
