// Prysm's .sszs files: the version 1; a column's size, in four big-endian bytes; for each index, 0
// or 0x80 plus that column's place; and the columns in SSZ.
#include <algorithm>

#include "client/formats/binary.h"
#include "client/formats/columns.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr size_t kPlacesAt = 1 + 4;
constexpr size_t kColumnsAt = kPlacesAt + kColumns;
constexpr size_t kGlanceBytes = 32;
constexpr uint8_t kFirstPlace = 0x80;

bool Matches(Input& input) {
  const std::string_view head = input.Peek(kColumnsAt + kGlanceBytes);
  if (head.size() < kColumnsAt || !head.starts_with(std::string_view("\1\0", 2))) return false;
  Input first(std::string(head.substr(kColumnsAt)));
  return std::ranges::count(head.substr(kPlacesAt, kColumns), static_cast<char>(kFirstPlace)) ==
             1 &&
         LooksLikeSszColumns(first);
}

absl::Status Read(const BinaryReader& reader, Input& input) {
  const std::string places(input.Peek(kColumnsAt).substr(kPlacesAt));
  input.Skip(kColumnsAt);
  size_t count = 0;
  FK20_RETURN_IF_ERROR(ReadSszColumns(input, [&](Item item) {
    const uint32_t index = std::get<Column>(item).index;
    if (static_cast<uint8_t>(places[index]) == kFirstPlace + count++) {
      return reader.sink(std::move(item));
    }
    return BadInput("column %d is not where the table of Prysm's file has it", index);
  }));
  const size_t listed = kColumns - std::ranges::count(places, '\0');
  if (count == listed) return absl::OkStatus();
  return BadInput("Prysm's file is truncated: it has %d of the %d columns in its table", count,
                  listed);
}

}  // namespace

const Container kPrysmColumns = {Matches, Read};

}  // namespace fk20::formats
