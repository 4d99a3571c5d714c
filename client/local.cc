#include "client/local.h"

#include <mutex>

#include "client/cells.h"
#include "client/errors.h"
#include "fk20_version.h"
#include "kernels/cpu/cpu_engine.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20::client {
namespace {

Urgency UrgencyOf(const CallOptions& options) {
  return options.priority == Priority::kUrgent ? Urgency::kUrgent : Urgency::kNormal;
}

Backend::Result<Verdict> ToReply(Engine::Verdicts verdicts) {
  FK20_RETURN_IF_ERROR(verdicts.status());
  return Reply<Verdict>{.results = *std::move(verdicts), .origin = Origin::kLocal};
}

// The first bad item fails the call, as it does at the service.
template <typename T>
Backend::Result<T> ToReply(Engine::Results<T> results) {
  FK20_RETURN_IF_ERROR(results.status());
  Reply<T> reply{.origin = Origin::kLocal};
  for (absl::StatusOr<T>& result : *results) {
    if (!result.ok()) return BlameBlob(reply.results.size(), result.status());
    reply.results.push_back(*std::move(result));
  }
  return reply;
}

class Local final : public Backend {
 public:
  explicit Local(LocalOptions options) : options_(std::move(options)) {}

  absl::StatusOr<Engine*> engine() {
    std::call_once(started_, [this] {
      if (!options_.setup) options_.setup = Setup::Mainnet();
      engine_ = NewCpuEngine(options_.setup, options_.engine);
    });
    FK20_RETURN_IF_ERROR(engine_.status());
    return engine_->get();
  }

  absl::StatusOr<Info> GetInfo(const CallOptions&) override {
    FK20_ASSIGN_OR_RETURN(const Engine* engine, engine());
    return Info{.version = kVersion,
                .engine = engine->info().kind,
                .devices = {engine->info().device},
                .setup_digest = options_.setup->digest(),
                .cell_sizes = engine->info().cell_sizes};
  }

  absl::Status CheckHealth(const CallOptions&) override { return engine().status(); }

  Result<BlobResult> Compute(std::span<const ProveItem> items, Source source,
                             const CallOptions& options) override {
    FK20_ASSIGN_OR_RETURN(Engine* const engine, engine());
    FK20_ASSIGN_OR_RETURN(
        Reply<ProveResult> whole,
        ToReply(engine->Prove(items, source, options.cell_size, UrgencyOf(options))));
    Reply<BlobResult> reply{.origin = Origin::kLocal};
    const std::span<const uint32_t> indices = options.cell_indices;
    for (ProveResult& result : whole.results) {
      reply.results.push_back(
          {.commitment = options.outputs.commitment ? result.commitment : "",
           .versioned_hash = options.outputs.commitment ? VersionedHash(result.commitment) : "",
           .cell_proofs = Select(std::move(result.cell_proofs), kBytesPerPoint, indices),
           .cells = Select(std::move(result.cells), BytesPerCell(options.cell_size), indices),
           .blob_proof = std::move(result.blob_proof)});
    }
    return reply;
  }

  Result<Opening> Open(std::span<const OpenItem> items, const CallOptions& options) override {
    FK20_ASSIGN_OR_RETURN(Engine* const engine, engine());
    return ToReply(engine->Open(items, UrgencyOf(options)));
  }

  Result<Verdict> VerifyCells(std::span<const CellBatch> batches,
                              const CallOptions& options) override {
    FK20_ASSIGN_OR_RETURN(Engine* const engine, engine());
    return ToReply(engine->VerifyCells(batches, options.cell_size, UrgencyOf(options)));
  }

  Result<Verdict> VerifyBlobs(std::span<const BlobClaim> claims,
                              const CallOptions& options) override {
    FK20_ASSIGN_OR_RETURN(Engine* const engine, engine());
    return ToReply(engine->VerifyBlobs(claims, UrgencyOf(options)));
  }

  Result<Verdict> VerifyOpenings(std::span<const Opening> openings,
                                 const CallOptions& options) override {
    FK20_ASSIGN_OR_RETURN(Engine* const engine, engine());
    return ToReply(engine->VerifyOpenings(openings, UrgencyOf(options)));
  }

 private:
  // Both are written under `started_`, and only read after it.
  LocalOptions options_;
  absl::StatusOr<std::unique_ptr<Engine>> engine_;
  std::once_flag started_;
};

}  // namespace

absl::StatusOr<Client> StartLocal(LocalOptions options) {
  const bool lazy = options.lazy;
  auto local = std::make_shared<Local>(std::move(options));
  if (!lazy) FK20_RETURN_IF_ERROR(local->engine().status());
  return Client(std::move(local));
}

}  // namespace fk20::client
