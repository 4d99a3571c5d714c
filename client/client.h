// The KZG operations, in batches, wherever they run. Get a Client from Connect (remote.h) or
// StartLocal (local.h), and harden it with WithFallback (fallback.h) and WithVerification
// (verification.h):
//
//   absl::StatusOr<Client> client = Connect({.target = "dns:///fk20d:50051"});
//   absl::StatusOr<Reply<BlobResult>> reply = client->Prove(blobs);
//
// All bytes follow the Ethereum specification. "Packed" values lie back to back. Bulk inputs are
// cords, which reach the socket with no copy: absl::Cord(std::move(string)) makes one.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "absl/time/time.h"
#include "kernels/engine.h"

namespace fk20::client {

enum class Priority : uint8_t {
  kNormal,
  kUrgent,  // Work on a slot deadline.
  kBulk,    // Backfill.
};

struct CallOptions {
  // For Prove and Recover. None means the commitment and the cell proofs for Prove, and the cells
  // and the cell proofs for Recover.
  Outputs outputs;
  // For Prove and Recover: the cells and cell proofs to return, in this order. None means all.
  std::vector<uint32_t> cell_indices;
  // Field elements per cell, from kCellSizes.
  uint32_t cell_size = kDefaultCellSize;
  // For Prove: the inputs are 4096 coefficients, constant term first, and not Ethereum blobs.
  bool coefficients = false;
  // For Prove: none, or for each blob the commitment that its blob proof's challenge uses.
  std::vector<std::string> challenge_commitments;
  Priority priority = Priority::kNormal;
  // How long to wait for the service, retries included. Local work has no deadline.
  absl::Duration timeout = absl::Seconds(30);
  // How much of that may go to waiting out a restart or a full queue. With none, a call gives up
  // after five attempts, in 0.4 s. WithFallback allows none.
  absl::Duration patience = absl::InfiniteDuration();
  // Ends the wait for the service early, with an error.
  std::stop_token stop;
};

// What was not asked for is empty.
struct BlobResult {
  std::string commitment;
  std::string versioned_hash;  // Comes with the commitment.
  std::string cell_proofs;     // Packed.
  std::string cells;           // Packed.
  std::string blob_proof;

  bool operator==(const BlobResult&) const = default;
};

struct PartialBlob {
  std::vector<uint32_t> cell_indices;  // At least half of them, in any order.
  absl::Cord cells;                    // Packed, in that order.
  std::string commitment;              // Optional. The recovered blob must match it.
};

// What a blob transaction says of one blob since Fulu.
struct ProvedBlob {
  absl::Cord blob;
  std::string commitment;
  std::string cell_proofs;  // All of them, packed.
};

enum class Origin : uint8_t {
  kService,
  kServiceVerified,  // The service computed it, and this process checked it.
  kLocal,            // This process computed it.
};

template <typename T>
struct Reply {
  std::vector<T> results;  // One for each input, in order.
  Origin origin = Origin::kService;
  // OK, unless the fallback answered: then what was wrong with the service.
  absl::Status fallback_cause;
};

// The fields of GetInfoResponse. A limit of 0 means that there is none.
struct Info {
  std::string version;
  std::string engine;
  std::vector<std::string> devices;
  std::string setup_digest;
  std::vector<uint32_t> cell_sizes;
  uint32_t max_blobs_per_request = 0;
  uint32_t max_cells_per_request = 0;
  uint32_t max_openings_per_request = 0;
  uint64_t max_response_bytes = 0;
};

// Where a Client's work is done. Implement it to put a fake in a test. Any thread may call it.
class Backend {
 public:
  template <typename T>
  using Result = absl::StatusOr<Reply<T>>;

  virtual ~Backend() = default;

  virtual absl::StatusOr<Info> GetInfo(const CallOptions& options) = 0;
  virtual absl::Status CheckHealth(const CallOptions& options) = 0;
  // Prove and Recover. `options.outputs` is not empty, and is also every item's.
  virtual Result<BlobResult> Compute(std::span<const ProveItem> items, Source source,
                                     const CallOptions& options) = 0;
  virtual Result<Opening> Open(std::span<const OpenItem> items, const CallOptions& options) = 0;
  virtual Result<Verdict> VerifyCells(std::span<const CellBatch> batches,
                                      const CallOptions& options) = 0;
  virtual Result<Verdict> VerifyBlobs(std::span<const BlobClaim> claims,
                                      const CallOptions& options) = 0;
  virtual Result<Verdict> VerifyOpenings(std::span<const Opening> openings,
                                         const CallOptions& options) = 0;
  // By default it computes the cells, and verifies those.
  virtual Result<Verdict> VerifyCellProofs(std::span<const ProvedBlob> blobs,
                                           const CallOptions& options);
};

// A handle that is cheap to copy. Any thread may call any method; a call blocks, and takes any
// number of items.
//
// A bad blob fails its call with INVALID_ARGUMENT and a message that begins "blob N". A proof that
// is false or malformed is a Verdict and never an error; a fault of the service is an error and
// never a Verdict.
class Client {
 public:
  template <typename T>
  using Result = Backend::Result<T>;

  explicit Client(std::shared_ptr<Backend> backend) : backend_(std::move(backend)) {}

  absl::StatusOr<Info> GetInfo(const CallOptions& options = {}) const {
    return backend_->GetInfo(options);
  }

  // OK if calls are being served.
  absl::Status CheckHealth(const CallOptions& options = {}) const {
    return backend_->CheckHealth(options);
  }

  // blob_to_kzg_commitment, compute_cells_and_kzg_proofs and compute_blob_kzg_proof.
  Result<BlobResult> Prove(std::span<const absl::Cord> blobs, CallOptions options = {}) const;

  // recover_cells_and_kzg_proofs.
  Result<BlobResult> Recover(std::span<const PartialBlob> blobs, CallOptions options = {}) const;

  // compute_kzg_proof.
  Result<Opening> Open(std::span<const OpenItem> items, const CallOptions& options = {}) const {
    return backend_->Open(items, options);
  }

  // verify_cell_kzg_proof_batch, with one verdict for each batch.
  Result<Verdict> VerifyCells(std::span<const CellBatch> batches,
                              const CallOptions& options = {}) const;

  // compute_cells and then verify_cell_kzg_proof_batch, with one verdict for each blob.
  Result<Verdict> VerifyCellProofs(std::span<const ProvedBlob> blobs,
                                   const CallOptions& options = {}) const;

  // verify_blob_kzg_proof.
  Result<Verdict> VerifyBlobs(std::span<const BlobClaim> claims,
                              const CallOptions& options = {}) const {
    return backend_->VerifyBlobs(claims, options);
  }

  // verify_kzg_proof.
  Result<Verdict> VerifyOpenings(std::span<const Opening> openings,
                                 const CallOptions& options = {}) const {
    return backend_->VerifyOpenings(openings, options);
  }

  Backend& backend() const { return *backend_; }

 private:
  std::shared_ptr<Backend> backend_;
};

}  // namespace fk20::client
