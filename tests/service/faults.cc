#include "tests/service/faults.h"

#include <cstdlib>
#include <fstream>
#include <utility>

#include "absl/time/clock.h"
#include "kernels/status_macros.h"

namespace fk20 {
namespace {

// Flips the sign bit of the last compressed point.
void NegateLast(std::string& points) {
  if (!points.empty()) points[points.size() - kBytesPerPoint] ^= 0x20;
}

class FaultyEngine final : public Engine {
 public:
  FaultyEngine(std::unique_ptr<Engine> engine, int number, std::string path)
      : engine_(std::move(engine)), number_(number), path_(std::move(path)) {}

  const EngineInfo& info() const override { return engine_->info(); }
  BatchLimits Limits(uint32_t cell_size) const override { return engine_->Limits(cell_size); }

  Results<ProveResult> Prove(std::span<const ProveItem> items, Source source, uint32_t cell_size,
                             Urgency urgency) override {
    FK20_ASSIGN_OR_RETURN(const std::string fault, Begin(urgency));
    FK20_ASSIGN_OR_RETURN(auto results, engine_->Prove(items, source, cell_size, urgency));
    for (absl::StatusOr<ProveResult>& result : results) {
      if (!result.ok()) continue;
      if (fault == "cell-proof") NegateLast(result->cell_proofs);
      if (fault == "blob-proof") NegateLast(result->blob_proof);
      if (fault == "cells" && !result->cells.empty()) result->cells[kBytesPerElement - 1] ^= 1;
    }
    return results;
  }

  Results<Opening> Open(std::span<const OpenItem> items, Urgency urgency) override {
    FK20_ASSIGN_OR_RETURN(const std::string fault, Begin(urgency));
    FK20_ASSIGN_OR_RETURN(auto results, engine_->Open(items, urgency));
    for (absl::StatusOr<Opening>& result : results) {
      if (result.ok() && fault == "opening") NegateLast(result->proof);
    }
    return results;
  }

  Verdicts VerifyCells(std::span<const CellBatch> batches, uint32_t cell_size,
                       Urgency urgency) override {
    FK20_RETURN_IF_ERROR(Begin(urgency).status());
    return engine_->VerifyCells(batches, cell_size, urgency);
  }

  Verdicts VerifyBlobs(std::span<const BlobClaim> claims, Urgency urgency) override {
    FK20_RETURN_IF_ERROR(Begin(urgency).status());
    return engine_->VerifyBlobs(claims, urgency);
  }

  Verdicts VerifyOpenings(std::span<const Opening> openings, Urgency urgency) override {
    FK20_RETURN_IF_ERROR(Begin(urgency).status());
    return engine_->VerifyOpenings(openings, urgency);
  }

  absl::StatusOr<std::string> SumPoints(std::span<const WeightedPoints> lists,
                                        Urgency urgency) override {
    return engine_->SumPoints(lists, urgency);
  }

 private:
  // Waits out a pause, and returns the fault that holds then.
  absl::StatusOr<std::string> Begin(Urgency urgency) const {
    for (bool held = false;; held = true) {
      std::string fault;
      int meant = number_;
      std::ifstream(path_) >> fault >> meant;
      if (meant != number_) return "";
      if (fault == "error") return absl::UnavailableError("the device failed: injected fault");
      if (fault != "pause" && (fault != "pause-normal" || urgency == Urgency::kUrgent))
        return fault;
      if (!held) std::ofstream(path_ + ".held", std::ios::app) << '.';
      absl::SleepFor(absl::Milliseconds(5));
    }
  }

  const std::unique_ptr<Engine> engine_;
  const int number_;
  const std::string path_;
};

}  // namespace

BackendFactory WithFaults(BackendFactory start_backend) {
  const char* path = std::getenv("FK20_TEST_FAULT_FILE");
  if (path == nullptr) return start_backend;
  return [start = std::move(start_backend), path](const Config& config) -> absl::StatusOr<Backend> {
    FK20_ASSIGN_OR_RETURN(Backend backend, start(config));
    for (int number = 0; std::unique_ptr<Engine>& engine : backend.engines) {
      engine = std::make_unique<FaultyEngine>(std::move(engine), number++, path);
    }
    return backend;
  };
}

}  // namespace fk20
