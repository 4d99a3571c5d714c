#include "client/verification.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/cells.h"
#include "client/errors.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20::client {
namespace {

absl::Status Wrong(size_t blob, std::string_view what) {
  return BlameBlob(blob, absl::DataLossError(absl::StrCat("the service gave wrong ", what)));
}

absl::Status ExpectValid(const Backend::Result<Verdict>& reply, std::string_view what) {
  FK20_RETURN_IF_ERROR(reply.status());
  for (size_t i = 0; i < reply->results.size(); ++i) {
    if (reply->results[i].kind != Verdict::Kind::kValid) return Wrong(i, what);
  }
  return absl::OkStatus();
}

std::vector<ProveItem> WithOutputs(std::span<const ProveItem> items, Outputs outputs) {
  std::vector<ProveItem> copies(items.begin(), items.end());
  for (ProveItem& item : copies) item.outputs = outputs;
  return copies;
}

class Verification final : public Backend {
 public:
  Verification(Client service, Client local)
      : service_(std::move(service)), local_(std::move(local)) {}

  absl::StatusOr<Info> GetInfo(const CallOptions& options) override {
    return service_.GetInfo(options);
  }
  absl::Status CheckHealth(const CallOptions& options) override {
    return service_.CheckHealth(options);
  }

  Result<BlobResult> Compute(std::span<const ProveItem> items, Source source,
                             const CallOptions& options) override {
    CallOptions wider = options;
    wider.outputs.commitment |= options.outputs.cell_proofs || options.outputs.blob_proof;
    FK20_ASSIGN_OR_RETURN(
        Reply<BlobResult> reply,
        service_.backend().Compute(WithOutputs(items, wider.outputs), source, wider));
    FK20_RETURN_IF_ERROR(CheckResults(local_, items, source, wider, reply.results));
    if (!options.outputs.commitment) {
      for (BlobResult& result : reply.results) result.commitment = result.versioned_hash = "";
    }
    if (reply.origin == Origin::kService) reply.origin = Origin::kServiceVerified;
    return reply;
  }

  Result<Opening> Open(std::span<const OpenItem> items, const CallOptions& options) override {
    return local_.Open(items, options);
  }
  Result<Verdict> VerifyCells(std::span<const CellBatch> batches,
                              const CallOptions& options) override {
    return local_.VerifyCells(batches, options);
  }
  Result<Verdict> VerifyCellProofs(std::span<const ProvedBlob> blobs,
                                   const CallOptions& options) override {
    return local_.VerifyCellProofs(blobs, options);
  }
  Result<Verdict> VerifyBlobs(std::span<const BlobClaim> claims,
                              const CallOptions& options) override {
    return local_.VerifyBlobs(claims, options);
  }
  Result<Verdict> VerifyOpenings(std::span<const Opening> openings,
                                 const CallOptions& options) override {
    return local_.VerifyOpenings(openings, options);
  }

 private:
  const Client service_;
  const Client local_;
};

}  // namespace

absl::Status CheckResults(const Client& local, std::span<const ProveItem> items, Source source,
                          const CallOptions& options, std::span<const BlobResult> results) {
  const Outputs& outputs = options.outputs;
  const std::vector<uint32_t> indices = IndicesOrAll(options.cell_indices, options.cell_size);

  // The cells take only NTTs, so they are recomputed, and the proofs are checked against them. Half
  // of the cells fix the polynomial, and with it the commitment; so does a blob proof. A blob proof
  // under the caller's own challenge cannot be verified, only recomputed.
  const bool recompute_blob_proof = outputs.blob_proof && !options.challenge_commitments.empty();
  const bool verify_blob_proof = outputs.blob_proof && !recompute_blob_proof;
  const bool proofs_fix_commitment =
      verify_blob_proof ||
      (outputs.cell_proofs && 2 * indices.size() >= CellsPerBlob(options.cell_size));
  const CallOptions reference{
      .outputs = {.commitment = outputs.commitment && !proofs_fix_commitment,
                  .cells = true,
                  .blob_proof = recompute_blob_proof},
      .cell_size = options.cell_size,
      .priority = options.priority};
  FK20_ASSIGN_OR_RETURN(
      const Reply<BlobResult> truth,
      local.backend().Compute(WithOutputs(items, reference.outputs), source, reference));

  std::vector<CellBatch> batches;
  std::vector<BlobClaim> claims;
  for (size_t i = 0; i < items.size(); ++i) {
    const BlobResult& given = results[i];
    const BlobResult& known = truth.results[i];
    const std::string cells = Select(known.cells, BytesPerCell(options.cell_size), indices);
    if (outputs.cells && given.cells != cells) return Wrong(i, "cells");
    if (reference.outputs.commitment && given.commitment != known.commitment) {
      return Wrong(i, "bytes for the commitment");
    }
    if (outputs.commitment && given.versioned_hash != VersionedHash(given.commitment)) {
      return Wrong(i, "bytes for the versioned hash");
    }
    if (recompute_blob_proof && given.blob_proof != known.blob_proof) {
      return Wrong(i, "bytes for the blob proof");
    }
    if (outputs.cell_proofs) {
      batches.push_back(CellsOfOneBlob(given.commitment, indices, cells, given.cell_proofs));
    }
    if (verify_blob_proof) {
      const absl::Cord blob(known.cells.substr(0, kBytesPerBlob));
      claims.push_back({blob, given.commitment, given.blob_proof});
    }
  }
  FK20_RETURN_IF_ERROR(
      ExpectValid(local.VerifyCells(batches, reference), "cell proofs or a wrong commitment"));
  return ExpectValid(local.VerifyBlobs(claims, reference),
                     "bytes for the blob proof or the commitment");
}

Client WithVerification(Client service, Client local) {
  return Client(std::make_shared<Verification>(std::move(service), std::move(local)));
}

}  // namespace fk20::client
