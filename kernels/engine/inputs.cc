#include "kernels/engine/inputs.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "kernels/curve/encoding.h"
#include "kernels/curve/group_law.h"
#include "kernels/status_macros.h"

namespace fk20 {
namespace {

template <typename... Arguments>
absl::Status Refuse(const absl::FormatSpec<Arguments...>& format, const Arguments&... arguments) {
  return absl::InvalidArgumentError(absl::StrFormat(format, arguments...));
}

absl::Status CheckIndexRange(std::span<const uint32_t> indices, uint32_t cell_size) {
  for (size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] >= CellsPerBlob(cell_size)) {
      return Refuse("cell index %d at position %d is out of range: a blob has %d cells", indices[i],
                    i, CellsPerBlob(cell_size));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckPacked(std::string_view name, size_t size, size_t count, size_t bytes_each) {
  if (size == count * bytes_each) return absl::OkStatus();
  return Refuse("the %s have %d bytes, expected %d: %d for each of %d cell indices", name, size,
                count * bytes_each, bytes_each, count);
}

absl::Status CheckPartialBlob(const ProveItem& item, uint32_t cell_size) {
  const std::vector<uint32_t>& indices = item.cell_indices;
  FK20_RETURN_IF_ERROR(CheckIndexRange(indices, cell_size));
  for (size_t i = 1; i < indices.size(); ++i) {
    if (indices[i] == indices[i - 1]) {
      return Refuse("cell index %d is repeated at position %d", indices[i], i);
    }
    if (indices[i] < indices[i - 1]) {
      return Refuse("the cell indices are unsorted: %d at position %d comes after %d", indices[i],
                    i, indices[i - 1]);
    }
  }
  if (indices.size() < CellsPerBlob(cell_size) / 2) {
    return Refuse("too few cells: recovery needs at least %d, and has %d",
                  CellsPerBlob(cell_size) / 2, indices.size());
  }
  return CheckPacked("cells", item.data.size(), indices.size(), BytesPerCell(cell_size));
}

}  // namespace

absl::Status CheckSize(std::string_view name, size_t size, size_t expected) {
  if (size == expected) return absl::OkStatus();
  return Refuse("%s has %d bytes, expected %d", name, size, expected);
}

absl::StatusOr<Fr> ParseElement(std::string_view name, std::string_view bytes) {
  FK20_RETURN_IF_ERROR(CheckSize(name, bytes.size(), kBytesPerElement));
  const Fr::Number number = Fr::Bytes::FromBytes(bytes).value();
  if (!Fr::IsCanonical(number)) return Refuse("%s is not below the modulus", name);
  return Fr::Reduce(number);
}

absl::Status CheckProveItem(const ProveItem& item, Source source, uint32_t cell_size) {
  FK20_RETURN_IF_ERROR(source == Source::kCells
                           ? CheckPartialBlob(item, cell_size)
                           : CheckSize("the blob", item.data.size(), kBytesPerBlob));
  for (const auto* commitment : {&item.expected_commitment, &item.challenge_commitment}) {
    if (!*commitment) continue;
    FK20_RETURN_IF_ERROR(CheckSize("the commitment", (*commitment)->size(), kBytesPerPoint));
  }
  if (item.challenge_commitment) {
    Affine point;
    const PointFault fault =
        Decode<OneThread>(CompressedPoint::FromBytes(*item.challenge_commitment), point);
    if (fault != PointFault::kNone) return Refuse("the commitment %s", Describe(fault));
  }
  return absl::OkStatus();
}

absl::Status CheckCellBatch(const CellBatch& batch, uint32_t cell_size) {
  const size_t count = batch.cell_indices.size();
  FK20_RETURN_IF_ERROR(CheckPacked("commitments", batch.commitments.size(), count, kBytesPerPoint));
  FK20_RETURN_IF_ERROR(CheckPacked("cells", batch.cells.size(), count, BytesPerCell(cell_size)));
  FK20_RETURN_IF_ERROR(CheckPacked("proofs", batch.proofs.size(), count, kBytesPerPoint));
  return CheckIndexRange(batch.cell_indices, cell_size);
}

std::optional<size_t> FindOutOfRange(std::span<const uint8_t> flags,
                                     std::span<const Fr::Bytes> elements) {
  const auto flag = std::ranges::find(flags, 1);
  if (flag == flags.end()) return std::nullopt;
  size_t i = (flag - flags.begin()) * (elements.size() / flags.size());
  while (i + 1 < elements.size() && Fr::IsCanonical(elements[i].value())) ++i;
  return i;
}

void CopyCord(const absl::Cord& cord, void* target) {
  auto* next = static_cast<char*>(target);
  for (const std::string_view chunk : cord.Chunks()) next = std::ranges::copy(chunk, next).out;
}

}  // namespace fk20
