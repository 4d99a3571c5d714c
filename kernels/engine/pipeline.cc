#include "kernels/engine/pipeline.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <utility>

#include "kernels/device/cpu/cpu_device.h"
#include "kernels/engine/prove/comb_choice.h"
#include "kernels/engine/prove/prover.h"
#include "kernels/engine/self_test.h"
#include "kernels/engine/verify/device_judge.h"
#include "kernels/engine/verify/host_judge.h"
#include "kernels/engine/verify/point_sums.h"

namespace fk20 {
namespace {

Status CheckCellSizes(std::span<const uint32_t> sizes) {
  const auto fine = [&](uint32_t size) {
    return std::ranges::count(kCellSizes, size) == 1 && std::ranges::count(sizes, size) == 1;
  };
  if (!sizes.empty() && std::ranges::all_of(sizes, fine)) return {};
  return Invalid("the cell sizes must be some of ", Join(kCellSizes, ", "),
                 ", each once, and are [", Join(sizes, ", "), "]");
}

const CpuCode& HostCode(const Hardware& hardware) {
  return hardware.verifies_on_host != nullptr ? *hardware.verifies_on_host : QuickestCode();
}

}  // namespace

Result<Hardware> CpuHardware(const EngineOptions& options) {
  const char* const forced = std::getenv("FK20_CPU_ISA");
  const std::string isa = options.cpu_isa.empty() && forced != nullptr ? forced : options.cpu_isa;
  FK20_ASSIGN_OR_RETURN(const CpuCode* const code, ChooseCpuCode(isa.empty() ? "auto" : isa));
  constexpr std::chrono::microseconds kBetweenStages(200);
  const auto pool = std::make_shared<ThreadPool>(options.threads, kBetweenStages);
  return Hardware{.kind = "cpu",
                  .pool = pool,
                  .device = NewCpuDevice(pool, *code),
                  .concurrency = options.cpu_lanes,
                  .default_table_bytes = size_t{256} << 20,
                  .verifies_on_host = code};
}

Pipeline::Pipeline(Hardware hardware, std::shared_ptr<const TrustedSetup> setup)
    : hardware_(std::move(hardware)),
      setup_(std::move(setup)),
      pairing_check_(*setup_, HostCode(hardware_), *hardware_.pool),
      judges_memory_(*hardware_.device) {}

Result<std::unique_ptr<Pipeline>> Pipeline::Start(Hardware hardware,
                                                  std::shared_ptr<const TrustedSetup> setup,
                                                  const EngineOptions& options) {
  std::unique_ptr<Pipeline> pipeline(new Pipeline(std::move(hardware), std::move(setup)));
  FK20_RETURN_IF_ERROR(pipeline->Prepare(options));
  return pipeline;
}

Result<std::unique_ptr<Pipeline>> Pipeline::StartSmall(Hardware hardware,
                                                       std::shared_ptr<const TrustedSetup> setup,
                                                       EngineOptions options) {
  std::unique_ptr<Pipeline> pipeline(new Pipeline(std::move(hardware), std::move(setup)));
  pipeline->starts_small_ = options.lazy_tables = true;
  FK20_RETURN_IF_ERROR(pipeline->Prepare(options));
  return pipeline;
}

Status Pipeline::Prepare(const EngineOptions& options) {
  FK20_RETURN_IF_ERROR(CheckCellSizes(options.cell_sizes));
  Device& device = *hardware_.device;
  const bool lazy = options.lazy_tables;
  constexpr size_t kMostMib = SIZE_MAX >> 20;
  table_budget_ = options.table_mib == 0 ? hardware_.default_table_bytes
                                         : std::min(options.table_mib, kMostMib) << 20;
  const HostCommitter committer =
      starts_small_ ? CommitByBuckets(*setup_, HostCode(hardware_), *hardware_.pool) : nullptr;
  FK20_ASSIGN_OR_RETURN(
      auto residents, Residents::Create(device, *hardware_.pool, options.cell_sizes, table_budget_,
                                        lazy ? nullptr : setup_.get(), committer));

  std::optional<Footprint> footprint;
  if (!lazy) {
    footprint.emplace();
    if (!verifies_on_host()) {
      footprint->Cover(DeviceJudge::Measure(device.shape()));
      footprint->Cover(MeasurePointSums(device.shape()));
    }
    for (const auto& [size, each] : residents->by_cell_size)
      footprint->Cover(Prover::Measure(each));
  }
  FK20_ASSIGN_OR_RETURN(lanes_, Lanes::Create(device, hardware_.concurrency, footprint));

  if (verifies_on_host()) {
    judge_ = NewHostJudge(HostCode(hardware_), pairing_check_, *hardware_.pool);
  } else {
    FK20_ASSIGN_OR_RETURN(const auto stream, device.NewStream(Urgency::kNormal));
    FK20_ASSIGN_OR_RETURN(const auto for_claims, ClaimResident::Create(judges_memory_, *stream,
                                                                       residents->roots, *setup_));
    FK20_RETURN_IF_ERROR(stream->Wait());
    judge_ = std::make_unique<DeviceJudge>(HostCode(hardware_), for_claims, pairing_check_, *lanes_,
                                           *hardware_.pool);
  }

  info_ = {.kind = hardware_.kind,
           .device = device.name(),
           .cell_sizes = options.cell_sizes,
           .table_bytes = residents->table_bytes(),
           .memory_bytes = residents->memory.device_bytes() + lanes_->device_bytes() +
                           judges_memory_.device_bytes(),
           .concurrency = hardware_.concurrency};
  if (!lazy) return Adopt(std::move(residents));
  bare_ = std::move(residents);
  return {};
}

Status Pipeline::Adopt(std::unique_ptr<const Residents> tables) {
  FK20_RETURN_IF_ERROR(tables->AwaitTables());
  for (const uint32_t size : info_.cell_sizes) {
    const Prover prover(tables->by_cell_size.at(size), *lanes_, *hardware_.pool);
    FK20_RETURN_IF_ERROR(SelfTest(prover, *judge_, *setup_));
  }
  built_ = std::move(tables);
  tables_ = built_.get();
  return {};
}

Status Pipeline::BuildTables() {
  if (tables_ != nullptr) return {};
  const std::lock_guard lock(building_);
  const size_t least = info_.cell_sizes.size() * kLeastTableBytes;
  for (size_t budget = table_budget_; tables_ == nullptr && unfit_.ok();
       budget = std::max(budget / 4, least)) {
    auto tables = Residents::Create(*hardware_.device, *hardware_.pool, info_.cell_sizes, budget,
                                    setup_.get());
    Status status = tables.ok() ? Adopt(*std::move(tables)) : tables.status();
    if (status.code() == Code::kResourceExhausted) {
      if (budget == least) return status;
    } else if (!status.ok()) {
      unfit_ = Error(Code::kUnavailable, status.message());
    }
  }
  starts_small_ = false;
  starter_.Retire();
  return unfit_;
}

void Pipeline::InheritTables(const Pipeline& parent) {
  tables_ = parent.tables_.load();
  if (tables_ == nullptr) starter_.Inherit(parent.starter_);
}

BatchLimits Pipeline::Limits(uint32_t cell_size) const {
  const size_t claims = DeviceJudge::BatchSize(hardware_.device->shape());
  return {(bare_ ? *bare_ : *tables_.load()).by_cell_size.at(cell_size).BatchSize(), claims,
          claims};
}

size_t Pipeline::table_bytes() const {
  const Residents* const tables = tables_;
  return tables != nullptr ? tables->table_bytes() : starter_.bytes();
}

Status Pipeline::CheckResident(uint32_t cell_size) const {
  if (std::ranges::count(info_.cell_sizes, cell_size) > 0) return {};
  return Invalid("cell size ", cell_size, " is not resident: the engine has ",
                 Join(info_.cell_sizes, ", "));
}

Pipeline::Need Pipeline::NeedOf(const ProveView& item) {
  if (item.outputs.cell_proofs) return Need::kCellProofs;
  const bool commits =
      item.outputs.commitment || item.outputs.blob_proof || item.expected_commitment;
  return commits ? Need::kCommitments : Need::kNoMsm;
}

Result<std::shared_ptr<const Residents>> Pipeline::ResidentsFor(Need need) {
  const auto lasting = [](const Residents* residents) {
    return std::shared_ptr<const Residents>(std::shared_ptr<void>(), residents);
  };
  const bool small = starts_small_ && tables_ == nullptr;
  if (bare_ && need <= (small ? Need::kCommitments : Need::kNoMsm)) return lasting(bare_.get());
  if (small) {
    auto starter = starter_.Get(*hardware_.device, *hardware_.pool, info_.cell_sizes, *setup_);
    if (!starter.ok() || *starter != nullptr) return starter;
  }
  FK20_RETURN_IF_ERROR(BuildTables());
  return lasting(tables_);
}

ResultForEach<ProveResult> Pipeline::Prove(std::span<const ProveView> items, Source source,
                                           uint32_t cell_size, Urgency urgency) {
  FK20_RETURN_IF_ERROR(CheckResident(cell_size));
  Need need = Need::kNoMsm;
  for (const ProveView& item : items) need = std::max(need, NeedOf(item));
  FK20_ASSIGN_OR_RETURN(const auto residents, ResidentsFor(need));
  return Prover(residents->by_cell_size.at(cell_size), *lanes_, *hardware_.pool)
      .Prove(items, source, urgency);
}

ResultForEach<Opening> Pipeline::Open(std::span<const OpenView> items, Urgency urgency) {
  FK20_ASSIGN_OR_RETURN(const auto residents,
                        ResidentsFor(items.empty() ? Need::kNoMsm : Need::kCommitments));
  return Prover(residents->by_cell_size.at(info_.cell_sizes.front()), *lanes_, *hardware_.pool)
      .Open(items, urgency);
}

Findings Pipeline::VerifyCells(std::span<const CellsView> batches, uint32_t cell_size,
                               Urgency urgency) const {
  FK20_RETURN_IF_ERROR(CheckResident(cell_size));
  return judge_->VerifyCells(batches, cell_size, urgency);
}

Findings Pipeline::VerifyBlobs(std::span<const BlobView> claims, Urgency urgency,
                               Scope scope) const {
  return judge_->VerifyBlobs(claims, urgency, scope);
}

Findings Pipeline::VerifyOpenings(std::span<const Opening> openings, Urgency urgency) const {
  return judge_->VerifyOpenings(openings, urgency);
}

Result<std::string> Pipeline::SumPoints(std::span<const WeightedPoints> lists,
                                        Urgency urgency) const {
  return SumPointsOnDevice(lists, hardware_.device->shape(), *lanes_, urgency);
}

}  // namespace fk20
