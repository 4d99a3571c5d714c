// Picking from packed lists that hold one entry for each cell.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/engine.h"
#include "proto/packed.h"

namespace fk20::client {

// INVALID_ARGUMENT if one is out of range or repeated.
absl::Status CheckCellIndices(std::span<const uint32_t> indices, uint32_t cell_size);

// `indices`, or every cell's index if there are none.
inline std::vector<uint32_t> IndicesOrAll(std::vector<uint32_t> indices, uint32_t cell_size) {
  if (indices.empty()) {
    indices.resize(CellsPerBlob(cell_size));
    std::iota(indices.begin(), indices.end(), 0);
  }
  return indices;
}

// The claim that these cells all belong to the blob with this commitment.
inline CellBatch CellsOfOneBlob(std::string_view commitment, std::vector<uint32_t> indices,
                                std::string_view cells, std::string_view proofs) {
  CellBatch batch{.cells = absl::Cord(cells), .proofs = absl::Cord(proofs)};
  for (size_t i = 0; i < indices.size(); ++i) batch.commitments.Append(commitment);
  batch.cell_indices = std::move(indices);
  return batch;
}

}  // namespace fk20::client
