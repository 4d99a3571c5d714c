#pragma once

#include "kernels/engine.h"
#include "server/operations/referee.h"

namespace fk20 {

// An engine with no mathematics, for tests of the serving around it. It starts and answers at once.
//
// A blob's "commitment" is its first 48 bytes, its cells are the blob twice over, and the "proof"
// of a cell, a blob or an opening is that commitment again. It verifies such claims and no others.
// A blob that starts with 0xff is bad, as it would be for a real engine.
class FakeEngine final : public Engine {
 public:
  FakeEngine(std::vector<uint32_t> cell_sizes, size_t blobs_per_batch, int concurrency);

  const EngineInfo& info() const override { return info_; }
  BatchLimits Limits(uint32_t cell_size) const override;
  Results<ProveResult> Prove(std::span<const ProveItem> items, Source source, uint32_t cell_size,
                             Urgency urgency) override;
  Results<Opening> Open(std::span<const OpenItem> items, Urgency urgency) override;
  Verdicts VerifyCells(std::span<const CellBatch> batches, uint32_t cell_size,
                       Urgency urgency) override;
  Verdicts VerifyBlobs(std::span<const BlobClaim> claims, Urgency urgency) override;
  Verdicts VerifyOpenings(std::span<const Opening> openings, Urgency urgency) override;

 private:
  const EngineInfo info_;
  const size_t blobs_per_batch_;
};

// Agrees with that engine, which opens every blob to the point itself.
class FakeReferee final : public Referee {
 public:
  const std::string& point() const override { return point_; }
  std::optional<std::string> Evaluate(std::string_view, Form) const override { return point_; }

 private:
  const std::string point_ = std::string(kBytesPerElement, '\0');
};

}  // namespace fk20
