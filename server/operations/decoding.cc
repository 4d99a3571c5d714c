#include "server/operations/decoding.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "proto/error_detail.h"

namespace fk20 {

absl::Status UnknownEnum(std::string_view type, uint32_t value) {
  return absl::InvalidArgumentError(absl::StrCat(value, " is not a known ", type));
}

absl::Status Terms::Apply(const Rules& rules, bool has_cells, Request& request) const {
  if (!v1::Priority_IsValid(static_cast<int>(priority))) return UnknownEnum("Priority", priority);
  request.priority = priority == v1::PRIORITY_URGENT ? Priority::kUrgent
                     : priority == v1::PRIORITY_BULK ? Priority::kBulk
                                                     : Priority::kNormal;

  const auto is_resident = [&](uint32_t size) {
    return std::ranges::count(rules.cell_sizes, size) > 0;
  };
  const bool wants_default = has_cells || is_resident(kDefaultCellSize);
  request.cell_size = cell_size != 0  ? cell_size
                      : wants_default ? kDefaultCellSize
                                      : rules.cell_sizes.front();
  if (is_resident(request.cell_size)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("field_elements_per_cell is %d, but the server has --cell_sizes=%s",
                      request.cell_size, absl::StrJoin(rules.cell_sizes, ",")));
}

void ReadCellIndices(FieldReader& reader, std::vector<uint32_t>& indices) {
  constexpr size_t kMost = CellsPerBlob(std::ranges::min(kCellSizes));
  reader.ForEachUint32([&](uint32_t index) {
    if (indices.size() < kMost) return indices.push_back(index);
    reader.Refuse(absl::StrCat("a list of cell_indices has more than ", kMost,
                               " entries, and no blob has more cells"));
  });
}

absl::Status CheckBlobSizes(const BytesList& blobs) {
  for (size_t i = 0; i < blobs.values.size(); ++i) {
    const size_t size = blobs.values[i].size();
    if (size == kBytesPerBlob) continue;
    const std::string cause = absl::StrFormat("has %d bytes, expected %d", size, kBytesPerBlob);
    return WithBadBlob(absl::InvalidArgumentError(absl::StrCat("blob ", i, " ", cause)),
                       {i, "it " + cause});
  }
  return absl::OkStatus();
}

}  // namespace fk20
