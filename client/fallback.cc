#include "client/fallback.h"

#include <algorithm>
#include <stop_token>

#include "client/c/breaker.h"
#include "client/errors.h"

namespace fk20::client {
namespace {

class Fallback final : public Backend {
 public:
  Fallback(Client service, Client fallback, FallbackOptions options)
      : service_(std::move(service)),
        fallback_(std::move(fallback)),
        on_any_error_(options.on_any_error),
        breaker_(std::move(options.on_change)) {}
  ~Fallback() override { end_probe_.request_stop(); }

  absl::StatusOr<Info> GetInfo(const CallOptions& options) override {
    return service_.GetInfo(options);
  }
  absl::Status CheckHealth(const CallOptions& options) override {
    return service_.CheckHealth(options);
  }
  Result<BlobResult> Compute(std::span<const ProveItem> items, Source source,
                             const CallOptions& options) override {
    return Try<BlobResult>(&Backend::Compute, options, items, source);
  }
  Result<Opening> Open(std::span<const OpenItem> items, const CallOptions& options) override {
    return Try<Opening>(&Backend::Open, options, items);
  }
  Result<Verdict> VerifyCells(std::span<const CellBatch> batches,
                              const CallOptions& options) override {
    return Try<Verdict>(&Backend::VerifyCells, options, batches);
  }
  Result<Verdict> VerifyCellProofs(std::span<const ProvedBlob> blobs,
                                   const CallOptions& options) override {
    return Try<Verdict>(&Backend::VerifyCellProofs, options, blobs);
  }
  Result<Verdict> VerifyBlobs(std::span<const BlobClaim> claims,
                              const CallOptions& options) override {
    return Try<Verdict>(&Backend::VerifyBlobs, options, claims);
  }
  Result<Verdict> VerifyOpenings(std::span<const Opening> openings,
                                 const CallOptions& options) override {
    return Try<Verdict>(&Backend::VerifyOpenings, options, openings);
  }

 private:
  template <typename T>
  Result<T> Try(auto method, const CallOptions& options, const auto&... arguments) {
    absl::Status cause = breaker_.cause();
    bool disputed =
        false;  // The service blames the input. It is right unless the fallback answers.
    if (cause.ok()) {
      CallOptions brief = options;
      brief.patience = absl::ZeroDuration();
      Result<T> first = (service_.backend().*method)(arguments..., brief);
      cause = first.status();
      if (cause.ok()) breaker_.Worked();
      if (cause.ok() || options.stop.stop_requested()) return first;
      if (!IsOutage(cause) && !on_any_error_) return first;
      disputed = absl::IsInvalidArgument(cause);
      if (!disputed) Trip(cause, options);
    }
    Result<T> second = (fallback_.backend().*method)(arguments..., options);
    if (!second.ok()) return second;
    if (disputed) Trip(cause, options);
    second->fallback_cause = cause;
    return second;
  }

  // The probes resemble the call that failed.
  void Trip(const absl::Status& cause, const CallOptions& failed) {
    const CallOptions probe{
        .cell_size = failed.cell_size,
        .priority = failed.priority,
        .timeout = std::min(failed.timeout, absl::FromChrono(library::kLongestProbe)),
        .patience = absl::ZeroDuration(),
        .stop = end_probe_.get_token()};
    breaker_.Trip(cause, [this, probe] {
      const absl::Cord blob(library::ProbeBlob());
      return service_.Prove({&blob, 1}, probe).ok();
    });
  }

  const Client service_;
  const Client fallback_;
  const bool on_any_error_;
  std::stop_source end_probe_;
  library::Breaker<absl::Status> breaker_;
};

}  // namespace

Client WithFallback(Client service, Client fallback) {
  return WithFallback(std::move(service), std::move(fallback), {});
}

Client WithFallback(Client service, Client fallback, FallbackOptions options) {
  return Client(
      std::make_shared<Fallback>(std::move(service), std::move(fallback), std::move(options)));
}

}  // namespace fk20::client
