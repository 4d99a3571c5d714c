#include "kernels/engine/pipeline.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "kernels/engine/blob_claim.h"
#include "kernels/engine/comb_choice.h"
#include "kernels/engine/device_judge.h"
#include "kernels/engine/host_judge.h"
#include "kernels/engine/lanes.h"
#include "kernels/engine/lazy_engine.h"
#include "kernels/engine/pairing_check.h"
#include "kernels/engine/prover.h"
#include "kernels/engine/resident.h"
#include "kernels/engine/self_test.h"
#include "kernels/status_macros.h"

namespace fk20 {
namespace {

absl::Status CheckCellSizes(std::span<const uint32_t> sizes) {
  const auto fine = [&](uint32_t size) {
    return std::ranges::count(kCellSizes, size) == 1 && std::ranges::count(sizes, size) == 1;
  };
  if (!sizes.empty() && std::ranges::all_of(sizes, fine)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the cell sizes must be some of ", absl::StrJoin(kCellSizes, ", "),
                   ", each once, and are [", absl::StrJoin(sizes, ", "), "]"));
}

class Pipeline final : public Engine {
 public:
  Pipeline(std::shared_ptr<const Hardware> hardware, const Setup& setup)
      : hardware_(std::move(hardware)), pairing_check_(setup, *hardware_->pool) {}

  // With `options.lazy_tables` it gets no tables, and must be given no call that needs an MSM.
  absl::Status Start(const Setup& setup, const EngineOptions& options) {
    FK20_RETURN_IF_ERROR(CheckCellSizes(options.cell_sizes));
    constexpr size_t kMostMib = SIZE_MAX >> 20;
    const size_t budget = options.table_mib == 0 ? hardware_->default_table_bytes
                                                 : std::min(options.table_mib, kMostMib) << 20;
    FK20_ASSIGN_OR_RETURN(const auto combs, ChooseCombs(options.cell_sizes, budget));
    Device& device = *hardware_->device;
    info_ = {.kind = hardware_->kind,
             .device = device.name(),
             .cell_sizes = options.cell_sizes,
             .concurrency = hardware_->concurrency};

    FK20_ASSIGN_OR_RETURN(const auto stream, device.NewStream(Urgency::kNormal));
    FK20_ASSIGN_OR_RETURN(const RootTables roots, CopyRoots(device, *stream));
    const CpuCode* const host_code = hardware_->verifies_on_host;
    claims_per_batch_ = DeviceJudge::BatchSize(device.shape());
    Footprint footprint = host_code != nullptr ? Footprint() : DeviceJudge::Measure(device.shape());
    for (const Comb& comb : combs) {
      FK20_ASSIGN_OR_RETURN(Resident resident, Resident::Create(device, *stream, roots, comb));
      if (!options.lazy_tables) FK20_RETURN_IF_ERROR(resident.BuildTables(device, *stream, setup));
      footprint.Cover(Prover::Measure(resident));
      info_.table_bytes += comb.table_bytes();
      residents_.emplace(comb.l, std::move(resident));
    }
    FK20_ASSIGN_OR_RETURN(lanes_, Lanes::Create(device, hardware_->concurrency, footprint));
    if (host_code != nullptr) {
      judge_ = NewHostJudge(*host_code, pairing_check_, *hardware_->pool);
    } else {
      FK20_ASSIGN_OR_RETURN(const auto for_claims,
                            ClaimResident::Create(device, *stream, roots, setup));
      judge_ = std::make_unique<DeviceJudge>(setup, for_claims, pairing_check_, *lanes_,
                                             *hardware_->pool);
    }
    info_.memory_bytes = device.allocated_bytes();
    FK20_RETURN_IF_ERROR(stream->Wait());
    if (options.lazy_tables) return absl::OkStatus();
    return SelfTest(*this, setup, /*copies=*/device.shape().warp);
  }

  const EngineInfo& info() const override { return info_; }

  BatchLimits Limits(uint32_t cell_size) const override {
    return {residents_.at(cell_size).BatchSize(), claims_per_batch_, claims_per_batch_};
  }

  Results<ProveResult> Prove(std::span<const ProveItem> items, Source source, uint32_t cell_size,
                             Urgency urgency) override {
    FK20_RETURN_IF_ERROR(CheckResident(cell_size));
    return ProverFor(cell_size).Prove(items, source, urgency);
  }

  Results<Opening> Open(std::span<const OpenItem> items, Urgency urgency) override {
    return ProverFor(info_.cell_sizes.front()).Open(items, urgency);
  }

  Verdicts VerifyCells(std::span<const CellBatch> batches, uint32_t cell_size,
                       Urgency urgency) override {
    FK20_RETURN_IF_ERROR(CheckResident(cell_size));
    return judge_->VerifyCells(batches, cell_size, urgency);
  }

  Verdicts VerifyBlobs(std::span<const BlobClaim> claims, Urgency urgency) override {
    std::vector<absl::StatusOr<Opening>> openings(claims.size());
    hardware_->pool->ForEach(claims.size(), [&](size_t i) { openings[i] = ToOpening(claims[i]); });
    return judge_->VerifyOpenings(openings, urgency);
  }

  Verdicts VerifyOpenings(std::span<const Opening> openings, Urgency urgency) override {
    const std::vector<absl::StatusOr<Opening>> given(openings.begin(), openings.end());
    return judge_->VerifyOpenings(given, urgency);
  }

 private:
  absl::Status CheckResident(uint32_t cell_size) const {
    if (residents_.contains(cell_size)) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat("cell size ", cell_size,
                                                   " is not resident: the engine has ",
                                                   absl::StrJoin(info_.cell_sizes, ", ")));
  }

  Prover ProverFor(uint32_t cell_size) const {
    return {residents_.at(cell_size), *lanes_, *hardware_->pool};
  }

  std::shared_ptr<const Hardware> hardware_;
  PairingCheck pairing_check_;
  EngineInfo info_;
  std::map<uint32_t, Resident> residents_;
  size_t claims_per_batch_ = 0;
  std::unique_ptr<Lanes> lanes_;
  std::unique_ptr<Judge> judge_;
};

absl::StatusOr<std::unique_ptr<Engine>> StartPipeline(std::shared_ptr<const Hardware> hardware,
                                                      const std::shared_ptr<const Setup>& setup,
                                                      const EngineOptions& options) {
  auto pipeline = std::make_unique<Pipeline>(std::move(hardware), *setup);
  FK20_RETURN_IF_ERROR(pipeline->Start(*setup, options));
  return pipeline;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> NewPipeline(Hardware hardware,
                                                    const std::shared_ptr<const Setup>& setup,
                                                    const EngineOptions& options) {
  const auto shared = std::make_shared<const Hardware>(std::move(hardware));
  FK20_ASSIGN_OR_RETURN(auto engine, StartPipeline(shared, setup, options));
  if (!options.lazy_tables) return engine;
  EngineOptions eager = options;
  eager.lazy_tables = false;
  return NewLazyEngine(std::move(engine), [=] { return StartPipeline(shared, setup, eager); });
}

}  // namespace fk20
