#include "kernels/engine/runtime/inputs.h"

#include <algorithm>

#include "kernels/base/status.h"
#include "kernels/base/text.h"
#include "kernels/curve/encoding.h"
#include "kernels/curve/group_law.h"

namespace fk20 {
namespace {

Status CheckIndexRange(std::span<const uint32_t> indices, uint32_t cell_size) {
  for (size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] >= CellsPerBlob(cell_size)) {
      return Invalid("cell index ", indices[i], " at position ", i, " is out of range: a blob has ",
                     CellsPerBlob(cell_size), " cells");
    }
  }
  return Status();
}

Status CheckPacked(std::string_view name, size_t size, size_t count, size_t bytes_each) {
  if (size == count * bytes_each) return Status();
  return Invalid("the ", name, " have ", size, " bytes, expected ", count * bytes_each, ": ",
                 bytes_each, " for each of ", count, " cell indices");
}

Status CheckPartialBlob(const ProveView& item, uint32_t cell_size) {
  const std::span<const uint32_t> indices = item.cell_indices;
  FK20_RETURN_IF_ERROR(CheckIndexRange(indices, cell_size));
  for (size_t i = 1; i < indices.size(); ++i) {
    if (indices[i] == indices[i - 1]) {
      return Invalid("cell index ", indices[i], " is repeated at position ", i);
    }
    if (indices[i] < indices[i - 1]) {
      return Invalid("the cell indices are unsorted: ", indices[i], " at position ", i,
                     " comes after ", indices[i - 1]);
    }
  }
  if (indices.size() < CellsPerBlob(cell_size) / 2) {
    return Invalid("too few cells: recovery needs at least ", CellsPerBlob(cell_size) / 2,
                   ", and has ", indices.size());
  }
  return CheckPacked("cells", item.data.size(), indices.size(), BytesPerCell(cell_size));
}

}  // namespace

Status CheckSize(std::string_view name, size_t size, size_t expected) {
  if (size == expected) return Status();
  return Invalid(name, " has ", size, " bytes, expected ", expected);
}

Result<Fr> ParseElement(std::string_view name, std::string_view bytes) {
  FK20_RETURN_IF_ERROR(CheckSize(name, bytes.size(), kBytesPerElement));
  const Fr::Number number = Fr::Bytes::FromBytes(bytes).value();
  if (!Fr::IsCanonical(number)) return Invalid(name, " is not below the modulus");
  return Fr::Reduce(number);
}

Status CheckProveItem(const ProveView& item, Source source, uint32_t cell_size) {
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
    if (fault != PointFault::kNone) {
      return Refuse({Refusal::Kind::kPoint, Refusal::Argument::kCommitments}, "the commitment ",
                    Describe(fault));
    }
  }
  return Status();
}

Status CheckCellBatch(const CellsView& batch, uint32_t cell_size) {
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

}  // namespace fk20
