#include "client/c/cpu.h"

#include <exception>
#include <utility>
#include <vector>

#include "client/c/counts.h"
#include "kernels/engine/verify/claim_points.h"

namespace fk20::library {
namespace {

// Calls that run side by side. A lane that is never used costs no memory.
constexpr int kLocalLanes = 16;
// A call of so many blobs ends sooner if it waits for the full tables.
constexpr size_t kWorthWaiting = 24;

// The engine's refusal of item `index`, with that index in it.
Status Renumbered(const Status& error, size_t index) {
  Refusal refusal = error.refusal();
  if (refusal.kind == Refusal::Kind::kInconsistent) return RefuseInconsistent(index);
  refusal.index += index;
  return {error.code(), index > 0 ? Cat("blob ", index, ": ", error.message()) : error.message(),
          refusal};
}

void Append(std::string& list, std::string entry, size_t entries) {
  if (entries > 1) list.reserve(entries * entry.size());
  entries > 1 ? list += entry : list = std::move(entry);
}

}  // namespace

Result<std::unique_ptr<Cpu>> Cpu::Start(const std::shared_ptr<const TrustedSetup>& setup,
                                        const Settings& settings, const Cpu* parent) {
  const EngineOptions options = {.table_mib = settings.table_mib,
                                 .threads = static_cast<int>(settings.threads),
                                 .cpu_lanes = kLocalLanes,
                                 .cpu_isa = std::string(settings.cpu_code->name())};
  FK20_ASSIGN_OR_RETURN(Hardware hardware, CpuHardware(options));
  std::unique_ptr<Cpu> cpu(new Cpu);
  cpu->code_ = hardware.verifies_on_host;
  cpu->pool_ = hardware.pool;
  FK20_ASSIGN_OR_RETURN(cpu->pipeline_, Pipeline::StartSmall(std::move(hardware), setup, options));
  cpu->growth_.emplace(settings.threads != 1, [cpu = cpu.get()] { cpu->BuildTables(); });
  if (parent != nullptr) {
    cpu->pipeline_->InheritTables(*parent->pipeline_);
    cpu->counted_table_bytes_ = parent->counted_table_bytes_.load();
  }
  return cpu;
}

Cpu::~Cpu() {
  growth_.reset();
  ProcessCounts().table_bytes -= counted_table_bytes_;
}

void Cpu::CountTables() {
  const std::lock_guard lock(counting_);
  const size_t bytes = pipeline_->table_bytes();
  ProcessCounts().table_bytes += bytes - counted_table_bytes_.exchange(bytes);
}

// Short of memory, calls go on with what there is. They learn of any other failure by themselves.
void Cpu::BuildTables() {
  try {
    static_cast<void>(pipeline_->BuildTables());
  } catch (const std::exception&) {
  }
  CountTables();
}

void Cpu::StandBy(const Job& job) {
  if (job.needs_tables() && !pipeline_->has_full_tables()) {
    growth_->Count(job.count, /*can_wait=*/false);
  }
}

Result<Answer> Cpu::Run(const Job& job) {
  if (job.verifies()) return Verify(job);
  const bool early = job.needs_tables() && !pipeline_->has_full_tables();
  if (early) {
    FK20_RETURN_IF_ERROR(ScreenPoints(job));
    job.count >= kWorthWaiting ? BuildTables() : growth_->Count(job.count, /*can_wait=*/true);
  }
  Result<Answer> answer = job.operation == FK20_OPEN ? Open(job) : Compute(job);
  if (early) CountTables();
  return answer;
}

Status Cpu::ScreenPoints(const Job& job) const {
  if (job.commitments == nullptr) return {};
  static constexpr KZGProof kInfinity = {{0xc0}};
  const std::vector<std::string_view> no_proofs(job.proofs ? 0 : job.count, BytesOf(&kInfinity));
  const CellsView list = {.commitments = BytesOf(job.commitments, job.count),
                          .proofs = job.proofs ? BytesOf(job.proofs, job.count) : Rope(no_proofs)};
  const CellsView* const lists[] = {&list};
  const auto bad = ClaimPoints(lists, Scope::kWhole, *code_, *pool_).FirstFault(0, job.count);
  return bad ? RefusePoint(bad->part, bad->claim, Describe(bad->cause)) : Status();
}

Result<Answer> Cpu::Compute(const Job& job) {
  const bool recovers = job.operation == FK20_RECOVER;
  const std::vector<uint32_t> indices(job.indices().begin(), job.indices().end());
  std::vector<ProveView> items;
  for (size_t i = 0; i < job.count; ++i) {
    items.push_back({recovers ? job.cells_of(i) : BytesOf(job.blobs + i), indices, job.outputs});
    if (job.commitments) items.back().challenge_commitment = BytesOf(job.commitments + i);
  }
  FK20_ASSIGN_OR_RETURN(auto results,
                        pipeline_->Prove(items, recovers ? Source::kCells : Source::kBlob,
                                         kDefaultCellSize, Urgency::kNormal));
  Answer answer;
  for (size_t i = 0; i < job.count; ++i) {
    if (!results[i].ok()) return Renumbered(results[i].status(), i);
    Append(answer.commitments, std::move(results[i]->commitment), job.count);
    Append(answer.proofs, std::move(results[i]->blob_proof), job.count);
    Append(answer.cells, std::move(results[i]->cells), job.count);
    Append(answer.cell_proofs, std::move(results[i]->cell_proofs), job.count);
  }
  return answer;
}

Result<Answer> Cpu::Open(const Job& job) {
  std::vector<OpenView> items;
  for (size_t i = 0; i < job.count; ++i) {
    items.push_back({BytesOf(job.blobs + i), BytesOf(job.points + i), /*commit=*/false});
  }
  FK20_ASSIGN_OR_RETURN(const auto openings, pipeline_->Open(items, Urgency::kNormal));
  Answer answer;
  for (const Result<Opening>& opening : openings) {
    FK20_RETURN_IF_ERROR(opening.status());
    answer.proofs += opening->proof;
    answer.values += opening->value;
  }
  return answer;
}

Result<Answer> Cpu::Verify(const Job& job) const {
  Findings findings;
  if (job.operation == FK20_VERIFY_CELLS) {
    const std::vector<uint32_t> indices(job.indices().begin(), job.indices().end());
    const CellsView all = {BytesOf(job.commitments, job.count), indices,
                           BytesOf(job.cells, job.count), BytesOf(job.proofs, job.count)};
    findings = pipeline_->VerifyCells({&all, 1}, kDefaultCellSize, Urgency::kNormal);
  } else {
    std::vector<BlobView> claims;
    for (size_t i = 0; i < job.count; ++i) {
      claims.push_back(
          {BytesOf(job.blobs + i), BytesOf(job.commitments + i), BytesOf(job.proofs + i)});
    }
    findings = pipeline_->VerifyBlobs(claims, Urgency::kNormal, Scope::kWhole);
  }
  FK20_RETURN_IF_ERROR(findings.status());
  Answer answer{.valid = true};
  for (size_t i = 0; i < findings->size(); ++i) {
    const Result<bool>& holds = (*findings)[i];
    if (!holds.ok()) return Renumbered(holds.status(), i);
    answer.valid &= *holds;
  }
  return answer;
}

}  // namespace fk20::library
