#include "tests/benchmark/workload.h"

#include <algorithm>
#include <fstream>
#include <numeric>

#include "absl/log/absl_check.h"
#include "kernels/testing/random.h"
#include "kernels/testing/reference.h"

namespace fk20::benchmark {
namespace {

template <typename T>
std::vector<T> Iota(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

}  // namespace

void CheckAllValid(const Engine::Verdicts& verdicts) {
  for (const Verdict& verdict : verdicts.value()) {
    ABSL_CHECK(verdict.kind == Verdict::Kind::kValid) << verdict.reason;
  }
}

Workload::Workload(Engine& engine, uint32_t cell_size, Source source, size_t blobs, size_t nonzero)
    : cell_size_(cell_size) {
  testing::Random random(nonzero);
  for (size_t i = 0; i < blobs; ++i) {
    std::string bytes = testing::ElementBytes(random.Scalars(nonzero));
    bytes.resize(kBytesPerBlob);
    inputs_.emplace_back(std::move(bytes));
  }
  const std::vector<ProveItem> items = Items(0, blobs, {true, true, true, true});
  auto results = engine.Prove(items, source, cell_size, Urgency::kNormal).value();
  std::vector<CellBatch> rows;
  std::vector<BlobClaim> claims;
  for (size_t i = 0; i < blobs; ++i) {
    const ProveResult& result = results_.emplace_back(std::move(results[i]).value());
    const absl::Cord blob(result.cells.substr(0, kBytesPerBlob));
    ABSL_CHECK(source != Source::kBlob || blob == inputs_[i]);
    rows.push_back(Cells({&i, 1}, Iota<uint32_t>(CellsPerBlob(cell_size))));
    claims.push_back({blob, result.commitment, result.blob_proof});
  }
  CheckAllValid(engine.VerifyCells(rows, cell_size, Urgency::kNormal));
  CheckAllValid(engine.VerifyBlobs(claims, Urgency::kNormal));
}

std::vector<ProveItem> Workload::Items(size_t first, size_t count, Outputs outputs) const {
  std::vector<ProveItem> items;
  for (size_t i = first; i < first + count; ++i) {
    items.push_back({.data = inputs_[i % inputs_.size()], .outputs = outputs});
  }
  return items;
}

void Workload::Check(size_t first, Outputs outputs,
                     const Engine::Results<ProveResult>& results) const {
  for (const absl::StatusOr<ProveResult>& result : results.value()) {
    const ProveResult &got = result.value(), &expected = results_[first++ % results_.size()];
    ABSL_CHECK(!outputs.commitment || got.commitment == expected.commitment);
    ABSL_CHECK(!outputs.cell_proofs || got.cell_proofs == expected.cell_proofs);
    ABSL_CHECK(!outputs.cells || got.cells == expected.cells);
    ABSL_CHECK(!outputs.blob_proof || got.blob_proof == expected.blob_proof);
  }
}

std::vector<ProveItem> Workload::HalfBlock(size_t blobs, Outputs outputs) const {
  std::vector<uint32_t> kept;
  std::ranges::sample(Iota<uint32_t>(CellsPerBlob(cell_size_)), std::back_inserter(kept),
                      CellsPerBlob(cell_size_) / 2, testing::Random(1).engine());
  std::vector<ProveItem> items;
  for (size_t i = 0; i < blobs; ++i) items.push_back({Cells({&i, 1}, kept).cells, kept, outputs});
  return items;
}

std::vector<CellBatch> Workload::Columns(size_t blobs) const {
  std::vector<CellBatch> columns;
  for (uint32_t j = 0; j < CellsPerBlob(cell_size_); ++j) {
    columns.push_back(Cells(Iota<size_t>(blobs), {&j, 1}));
  }
  return columns;
}

void Workload::Save(const std::string& path, size_t blobs) const {
  std::ofstream file(path, std::ios::binary);
  for (const ProveResult& result : std::span(results_).first(std::min(blobs, results_.size()))) {
    file << result.cells.substr(0, kBytesPerBlob) << result.commitment << result.cell_proofs
         << result.blob_proof;
  }
  ABSL_CHECK(file.flush()) << "cannot write " << path;
}

CellBatch Workload::Cells(std::span<const size_t> blobs, std::span<const uint32_t> indices) const {
  std::string commitments, cells, proofs;
  std::vector<uint32_t> cell_indices;
  for (const size_t blob : blobs) {
    const ProveResult& result = results_[blob % results_.size()];
    for (const uint32_t j : indices) {
      commitments += result.commitment;
      cell_indices.push_back(j);
      cells.append(result.cells, j * BytesPerCell(cell_size_), BytesPerCell(cell_size_));
      proofs.append(result.cell_proofs, j * kBytesPerPoint, kBytesPerPoint);
    }
  }
  return {absl::Cord(std::move(commitments)), cell_indices, absl::Cord(std::move(cells)),
          absl::Cord(std::move(proofs))};
}

}  // namespace fk20::benchmark
