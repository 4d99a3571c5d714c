#pragma once

#include <cstdint>
#include <numeric>
#include <string_view>
#include <utility>

#include "kernels/engine.h"

namespace fk20 {

// The claim that these are all the cells of the blob with this commitment.
inline CellBatch AllCells(std::string_view commitment, absl::Cord cells, absl::Cord proofs,
                          uint32_t cell_size) {
  CellBatch batch{.cells = std::move(cells), .proofs = std::move(proofs)};
  batch.cell_indices.resize(CellsPerBlob(cell_size));
  std::iota(batch.cell_indices.begin(), batch.cell_indices.end(), 0);
  for (size_t i = 0; i < batch.cell_indices.size(); ++i) batch.commitments.Append(commitment);
  return batch;
}

}  // namespace fk20
