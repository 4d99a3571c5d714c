#include "kernels/engine/lazy_engine.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "kernels/status_macros.h"

namespace fk20 {
namespace {

bool NeedsMsm(const ProveItem& item) {
  return item.outputs.commitment || item.outputs.cell_proofs || item.outputs.blob_proof ||
         item.expected_commitment;
}

class LazyEngine final : public Engine {
 public:
  LazyEngine(std::unique_ptr<Engine> bare, EngineFactory new_full)
      : bare_(std::move(bare)), new_full_(std::move(new_full)) {}

  const EngineInfo& info() const override { return bare_->info(); }
  BatchLimits Limits(uint32_t cell_size) const override { return bare_->Limits(cell_size); }

  Results<ProveResult> Prove(std::span<const ProveItem> items, Source source, uint32_t cell_size,
                             Urgency urgency) override {
    const bool resident = std::ranges::count(info().cell_sizes, cell_size) > 0;
    FK20_ASSIGN_OR_RETURN(Engine* const engine,
                          Choose(resident && std::ranges::any_of(items, NeedsMsm)));
    return engine->Prove(items, source, cell_size, urgency);
  }

  Results<Opening> Open(std::span<const OpenItem> items, Urgency urgency) override {
    FK20_ASSIGN_OR_RETURN(Engine* const engine, Choose(!items.empty()));
    return engine->Open(items, urgency);
  }

  Verdicts VerifyCells(std::span<const CellBatch> batches, uint32_t cell_size,
                       Urgency urgency) override {
    return bare_->VerifyCells(batches, cell_size, urgency);
  }
  Verdicts VerifyBlobs(std::span<const BlobClaim> claims, Urgency urgency) override {
    return bare_->VerifyBlobs(claims, urgency);
  }
  Verdicts VerifyOpenings(std::span<const Opening> openings, Urgency urgency) override {
    return bare_->VerifyOpenings(openings, urgency);
  }

 private:
  absl::StatusOr<Engine*> Choose(bool needs_tables) {
    if (!needs_tables) return bare_.get();
    std::call_once(built_, [&] { full_ = new_full_(); });
    if (!full_.ok()) return absl::UnavailableError(full_.status().message());
    return full_->get();
  }

  std::unique_ptr<Engine> bare_;
  EngineFactory new_full_;
  std::once_flag built_;
  absl::StatusOr<std::unique_ptr<Engine>> full_;
};

}  // namespace

std::unique_ptr<Engine> NewLazyEngine(std::unique_ptr<Engine> bare, EngineFactory new_full) {
  return std::make_unique<LazyEngine>(std::move(bare), std::move(new_full));
}

}  // namespace fk20
