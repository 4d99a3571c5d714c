#include "client/fallback.h"

#include "client/errors.h"

namespace fk20::client {
namespace {

class Fallback final : public Backend {
 public:
  Fallback(Client service, Client fallback)
      : service_(std::move(service)), fallback_(std::move(fallback)) {}

  absl::StatusOr<Info> GetInfo(const CallOptions& options) override {
    return service_.GetInfo(options);
  }
  absl::Status CheckHealth(const CallOptions& options) override {
    return service_.CheckHealth(options);
  }
  Result<BlobResult> Compute(std::span<const ProveItem> items, Source source,
                             const CallOptions& options) override {
    return Try<BlobResult>(&Backend::Compute, items, source, options);
  }
  Result<Opening> Open(std::span<const OpenItem> items, const CallOptions& options) override {
    return Try<Opening>(&Backend::Open, items, options);
  }
  Result<Verdict> VerifyCells(std::span<const CellBatch> batches,
                              const CallOptions& options) override {
    return Try<Verdict>(&Backend::VerifyCells, batches, options);
  }
  Result<Verdict> VerifyBlobs(std::span<const BlobClaim> claims,
                              const CallOptions& options) override {
    return Try<Verdict>(&Backend::VerifyBlobs, claims, options);
  }
  Result<Verdict> VerifyOpenings(std::span<const Opening> openings,
                                 const CallOptions& options) override {
    return Try<Verdict>(&Backend::VerifyOpenings, openings, options);
  }

 private:
  template <typename T>
  Result<T> Try(auto method, const auto&... arguments) const {
    Result<T> first = (service_.backend().*method)(arguments...);
    if (!IsOutage(first.status())) return first;
    Result<T> second = (fallback_.backend().*method)(arguments...);
    if (second.ok()) second->fallback_cause = first.status();
    return second;
  }

  const Client service_;
  const Client fallback_;
};

}  // namespace

Client WithFallback(Client service, Client fallback) {
  return Client(std::make_shared<Fallback>(std::move(service), std::move(fallback)));
}

}  // namespace fk20::client
