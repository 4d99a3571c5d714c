// kernels/engine.h, over the core.
#include <deque>
#include <string_view>
#include <type_traits>
#include <vector>

#include "kernels/doors/doors.h"

namespace fk20 {
namespace {

// Makes views of one call's items, which last as long as it does.
class Viewer {
 public:
  template <typename Item>
  auto All(std::span<const Item> items) {
    std::vector<decltype(View(items[0]))> views;
    views.reserve(items.size());
    for (const Item& item : items) views.push_back(View(item));
    return views;
  }

 private:
  Rope View(const absl::Cord& cord) {
    if (const auto whole = cord.TryFlat()) return *whole;
    return Rope(pieces_.emplace_back(cord.chunk_begin(), cord.chunk_end()));
  }
  ProveView View(const ProveItem& item) {
    return {View(item.data), item.cell_indices, item.outputs, item.expected_commitment,
            item.challenge_commitment};
  }
  OpenView View(const OpenItem& item) { return {View(item.blob), item.point, item.commit}; }
  CellsView View(const CellBatch& batch) {
    return {View(batch.commitments), batch.cell_indices, View(batch.cells), View(batch.proofs)};
  }
  BlobView View(const BlobClaim& claim) {
    return {View(claim.blob), claim.commitment, claim.proof};
  }

  std::deque<std::vector<std::string_view>> pieces_;
};

Verdict VerdictOf(const Result<bool>& holds) {
  if (!holds.ok()) return {Verdict::Kind::kMalformed, holds.status().message()};
  if (!*holds) return {Verdict::Kind::kInvalid, "the pairing check fails"};
  return {Verdict::Kind::kValid, ""};
}

template <typename T, typename Convert>
auto ConvertEach(ResultForEach<T> results, Convert convert)
    -> absl::StatusOr<std::vector<std::invoke_result_t<Convert, Result<T>>>> {
  if (!results.ok()) return ToAbsl(results.status());
  std::vector<std::invoke_result_t<Convert, Result<T>>> converted;
  converted.reserve(results->size());
  for (Result<T>& result : *results) converted.push_back(convert(std::move(result)));
  return converted;
}

class PipelineEngine final : public Engine {
 public:
  explicit PipelineEngine(std::unique_ptr<Pipeline> core) : core_(std::move(core)) {}

  const EngineInfo& info() const override { return core_->info(); }
  BatchLimits Limits(uint32_t cell_size) const override { return core_->Limits(cell_size); }

  Results<ProveResult> Prove(std::span<const ProveItem> items, Source source, uint32_t cell_size,
                             Urgency urgency) override {
    return ConvertEach(core_->Prove(Viewer().All(items), source, cell_size, urgency),
                       ToAbsl<ProveResult>);
  }
  Results<Opening> Open(std::span<const OpenItem> items, Urgency urgency) override {
    return ConvertEach(core_->Open(Viewer().All(items), urgency), ToAbsl<Opening>);
  }
  Verdicts VerifyCells(std::span<const CellBatch> batches, uint32_t cell_size,
                       Urgency urgency) override {
    return ConvertEach(core_->VerifyCells(Viewer().All(batches), cell_size, urgency), VerdictOf);
  }
  Verdicts VerifyBlobs(std::span<const BlobClaim> claims, Urgency urgency) override {
    return ConvertEach(core_->VerifyBlobs(Viewer().All(claims), urgency), VerdictOf);
  }
  Verdicts VerifyOpenings(std::span<const Opening> openings, Urgency urgency) override {
    return ConvertEach(core_->VerifyOpenings(openings, urgency), VerdictOf);
  }
  absl::StatusOr<std::string> SumPoints(std::span<const WeightedPoints> lists,
                                        Urgency urgency) override {
    if (core_->verifies_on_host()) return Engine::SumPoints(lists, urgency);
    return ToAbsl(core_->SumPoints(lists, urgency));
  }

 private:
  const std::unique_ptr<Pipeline> core_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> NewPipeline(Hardware hardware,
                                                    const std::shared_ptr<const Setup>& setup,
                                                    const EngineOptions& options) {
  FK20_ASSIGN_OR_RETURN(auto core,
                        ToAbsl(Pipeline::Start(std::move(hardware), setup->core(), options)));
  return std::make_unique<PipelineEngine>(std::move(core));
}

}  // namespace fk20
