// Ethereum's Recursive Length Prefix encoding, one level at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace fk20::formats::rlp {

inline constexpr size_t kMaxHeaderBytes = 9;

struct Header {
  bool is_list = false;
  size_t size = 0;  // Of the header itself.
  uint64_t payload_size = 0;
};

struct Item {
  bool is_list = false;
  std::string_view payload;
  std::string_view encoded;  // The header and the payload.
};

// The header that `bytes` begins with. Only the canonical, shortest form is accepted.
absl::StatusOr<Header> ReadHeader(std::string_view bytes);

// The items of a list's payload, as views into it. More than `max_items` is an error.
absl::StatusOr<std::vector<Item>> Split(std::string_view payload, size_t max_items);

std::string String(std::string_view bytes);
std::string List(std::string_view encoded_items);

}  // namespace fk20::formats::rlp
