#include "tests/service/fake_engine.h"

#include <utility>

namespace fk20 {
namespace {

absl::StatusOr<std::string> Commit(const absl::Cord& blob) {
  if (blob.size() != kBytesPerBlob) return absl::InvalidArgumentError("has the wrong length");
  if (blob[0] == '\xff') return absl::InvalidArgumentError("element 0 is not below the modulus");
  return std::string(blob.Subcord(0, kBytesPerPoint));
}

absl::StatusOr<ProveResult> ProveOne(const ProveItem& item, uint32_t cell_size) {
  const absl::StatusOr<std::string> commitment = Commit(item.data);
  if (!commitment.ok()) return commitment.status();
  ProveResult result;
  if (item.outputs.commitment) result.commitment = *commitment;
  if (item.outputs.blob_proof) result.blob_proof = *commitment;
  for (uint32_t i = 0; item.outputs.cell_proofs && i < CellsPerBlob(cell_size); ++i) {
    result.cell_proofs += *commitment;
  }
  for (int half = 0; item.outputs.cells && half < 2; ++half) {
    absl::AppendCordToString(item.data, &result.cells);
  }
  return result;
}

absl::StatusOr<Opening> OpenOne(const OpenItem& item) {
  const absl::StatusOr<std::string> commitment = Commit(item.blob);
  if (!commitment.ok()) return commitment.status();
  return Opening{*commitment, item.point, item.point, *commitment};
}

Verdict Judge(bool valid) {
  return valid ? Verdict{Verdict::Kind::kValid} : Verdict{Verdict::Kind::kInvalid, "false"};
}

template <typename Item, typename Function>
auto Map(std::span<const Item> items, Function function) {
  std::vector<decltype(function(items[0]))> results;
  for (const Item& item : items) results.push_back(function(item));
  return results;
}

}  // namespace

FakeEngine::FakeEngine(std::vector<uint32_t> cell_sizes, size_t blobs_per_batch, int concurrency)
    : info_{.kind = "fake",
            .device = "no device",
            .cell_sizes = std::move(cell_sizes),
            .memory_bytes = 4096,
            .concurrency = concurrency},
      blobs_per_batch_(blobs_per_batch) {}

BatchLimits FakeEngine::Limits(uint32_t) const {
  return {blobs_per_batch_, 128 * blobs_per_batch_, 128 * blobs_per_batch_};
}

Engine::Results<ProveResult> FakeEngine::Prove(std::span<const ProveItem> items, Source,
                                               uint32_t cell_size, Urgency) {
  return Map(items, [&](const ProveItem& item) { return ProveOne(item, cell_size); });
}

Engine::Results<Opening> FakeEngine::Open(std::span<const OpenItem> items, Urgency) {
  return Map(items, OpenOne);
}

Engine::Verdicts FakeEngine::VerifyCells(std::span<const CellBatch> batches, uint32_t, Urgency) {
  return Map(batches,
             [](const CellBatch& batch) { return Judge(batch.proofs == batch.commitments); });
}

Engine::Verdicts FakeEngine::VerifyBlobs(std::span<const BlobClaim> claims, Urgency) {
  return Map(claims, [](const BlobClaim& claim) { return Judge(claim.proof == claim.commitment); });
}

Engine::Verdicts FakeEngine::VerifyOpenings(std::span<const Opening> openings, Urgency) {
  return Map(openings, [](const Opening& one) { return Judge(one.proof == one.commitment); });
}

}  // namespace fk20
