#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kernels/engine.h"

namespace fk20::benchmark {

// Different seeded blobs, and their results, which have all passed the pairing checks. Every timed
// result is compared with these, and a difference ends the program.
class Workload {
 public:
  // All but the first `nonzero` elements of a blob are zero.
  Workload(Engine& engine, uint32_t cell_size, Source source, size_t blobs, size_t nonzero);

  // These go round the blobs, starting at `first`.
  std::vector<ProveItem> Items(size_t first, size_t count, Outputs outputs) const;
  void Check(size_t first, Outputs outputs, const Engine::Results<ProveResult>& results) const;

  // The first blobs, as a block: with a random half of its columns, and as all its columns.
  std::vector<ProveItem> HalfBlock(size_t blobs, Outputs outputs) const;
  std::vector<CellBatch> Columns(size_t blobs) const;

  // For another library to check: each of the first blobs, then its commitment, cell proofs and
  // blob proof.
  void Save(const std::string& path, size_t blobs) const;

 private:
  CellBatch Cells(std::span<const size_t> blobs, std::span<const uint32_t> indices) const;

  uint32_t cell_size_;
  std::vector<absl::Cord> inputs_;
  std::vector<ProveResult> results_;
};

void CheckAllValid(const Engine::Verdicts& verdicts);

}  // namespace fk20::benchmark
