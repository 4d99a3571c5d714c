// The nine operations of fk20.h, each as one call of a Client.
#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/c/boundary.h"
#include "kernels/status_macros.h"

namespace fk20::library {
namespace {

using client::BlobResult;
using client::CallOptions;
using client::Client;

template <typename T>
std::string Copy(const T* values, size_t count = 1) {
  return std::string(BytesOf(values, count));
}

// A copy, since gRPC may still be sending a request after its call has timed out.
template <typename T>
absl::Cord CordOf(const T* values, size_t count = 1) {
  return absl::Cord(Copy(values, count));
}

// An engine finds these too, but only in the course of all its work.
absl::Status CheckElements(std::string_view elements) {
  constexpr std::string_view kModulus(
      "\x73\xed\xa7\x53\x29\x9d\x7d\x48\x33\x39\xd8\x08\x09\xa1\xd8\x05"
      "\x53\xbd\xa4\x02\xff\xfe\x5b\xfe\xff\xff\xff\xff\x00\x00\x00\x01",
      kBytesPerElement);
  for (size_t i = 0; i < elements.size() / kBytesPerElement; ++i) {
    if (elements.substr(i * kBytesPerElement, kBytesPerElement) < kModulus) continue;
    return absl::InvalidArgumentError(absl::StrCat("element ", i, " is not below the modulus"));
  }
  return absl::OkStatus();
}

// An output may be NULL. The client has checked the length of whatever the service sent.
void Deliver(const std::string& bytes, void* out) {
  if (out != nullptr) std::ranges::copy(bytes, static_cast<char*>(out));
}

template <typename T>
absl::StatusOr<std::vector<T>> Run(const KZGSettings* s, Work work, auto call) {
  if (s == nullptr || s->handle == nullptr) return absl::InvalidArgumentError("no setup is loaded");
  FK20_ASSIGN_OR_RETURN(Router* const router, (*static_cast<Handle*>(s->handle))->router());
  return router->Run<T>(work, call);
}

absl::StatusOr<BlobResult> Compute(const KZGSettings* s, Outputs outputs, auto call) {
  if (outputs == Outputs{}) return absl::InvalidArgumentError("every output is NULL");
  const Work work = outputs == Outputs{.cells = true} ? Work::kLocal : Work::kProving;
  FK20_ASSIGN_OR_RETURN(std::vector<BlobResult> results,
                        Run<BlobResult>(s, work, [&](const Client& client, CallOptions options) {
                          options.outputs = outputs;
                          return call(client, std::move(options));
                        }));
  return std::move(results.front());
}

absl::StatusOr<BlobResult> Prove(const KZGSettings* s, Outputs outputs, const Blob* blob,
                                 const Bytes48* challenge_commitment = nullptr) {
  FK20_RETURN_IF_ERROR(RequirePointers(blob));
  FK20_RETURN_IF_ERROR(CheckElements(BytesOf(blob)));
  return Compute(s, outputs, [&](const Client& client, CallOptions options) {
    if (challenge_commitment) options.challenge_commitments = {Copy(challenge_commitment)};
    return client.Prove({{CordOf(blob)}}, std::move(options));
  });
}

absl::StatusOr<std::vector<uint32_t>> Narrow(std::span<const uint64_t> cell_indices) {
  for (const uint64_t index : cell_indices) {
    if (index < CELLS_PER_EXT_BLOB) continue;
    return absl::InvalidArgumentError(absl::StrCat("cell index ", index, " is out of range"));
  }
  return std::vector<uint32_t>(cell_indices.begin(), cell_indices.end());
}

// One answer for all of `verify`'s verdicts. A malformed claim outweighs a false one.
C_KZG_RET Judge(bool* ok, absl::FunctionRef<absl::StatusOr<std::vector<Verdict>>()> verify) {
  return Guard([&]() -> absl::Status {
    FK20_RETURN_IF_ERROR(RequirePointers(ok));
    *ok = false;
    FK20_ASSIGN_OR_RETURN(const std::vector<Verdict> verdicts, verify());
    const auto malformed = std::ranges::find(verdicts, Verdict::Kind::kMalformed, &Verdict::kind);
    if (malformed != verdicts.end()) return absl::InvalidArgumentError(malformed->reason);
    *ok =
        std::ranges::count(verdicts, Verdict::Kind::kValid, &Verdict::kind) == std::ssize(verdicts);
    return absl::OkStatus();
  });
}

}  // namespace

// Functions with C linkage are the same in every namespace.
extern "C" {

C_KZG_RET blob_to_kzg_commitment(KZGCommitment* out, const Blob* blob, const KZGSettings* s) {
  return Guard([&]() -> absl::Status {
    FK20_ASSIGN_OR_RETURN(const BlobResult result, Prove(s, {.commitment = out != nullptr}, blob));
    Deliver(result.commitment, out);
    return absl::OkStatus();
  });
}

C_KZG_RET compute_kzg_proof(KZGProof* proof_out, Bytes32* y_out, const Blob* blob,
                            const Bytes32* z_bytes, const KZGSettings* s) {
  return Guard([&]() -> absl::Status {
    FK20_RETURN_IF_ERROR(RequirePointers(proof_out, y_out, blob, z_bytes));
    FK20_RETURN_IF_ERROR(CheckElements(BytesOf(blob)));
    const OpenItem item{.blob = CordOf(blob), .point = Copy(z_bytes), .commit = false};
    const auto open = [&](const Client& client, const CallOptions& options) {
      return client.Open({&item, 1}, options);
    };
    FK20_ASSIGN_OR_RETURN(const auto openings, Run<Opening>(s, Work::kProving, open));
    Deliver(openings.front().proof, proof_out);
    Deliver(openings.front().value, y_out);
    return absl::OkStatus();
  });
}

C_KZG_RET compute_blob_kzg_proof(KZGProof* out, const Blob* blob, const Bytes48* commitment_bytes,
                                 const KZGSettings* s) {
  return Guard([&]() -> absl::Status {
    FK20_RETURN_IF_ERROR(RequirePointers(out, commitment_bytes));
    FK20_ASSIGN_OR_RETURN(const BlobResult result,
                          Prove(s, {.blob_proof = true}, blob, commitment_bytes));
    Deliver(result.blob_proof, out);
    return absl::OkStatus();
  });
}

C_KZG_RET compute_cells_and_kzg_proofs(Cell* cells, KZGProof* proofs, const Blob* blob,
                                       const KZGSettings* s) {
  return Guard([&]() -> absl::Status {
    const Outputs outputs{.cell_proofs = proofs != nullptr, .cells = cells != nullptr};
    FK20_ASSIGN_OR_RETURN(const BlobResult result, Prove(s, outputs, blob));
    Deliver(result.cells, cells);
    Deliver(result.cell_proofs, proofs);
    return absl::OkStatus();
  });
}

C_KZG_RET recover_cells_and_kzg_proofs(Cell* recovered_cells, KZGProof* recovered_proofs,
                                       const uint64_t* cell_indices, const Cell* cells,
                                       uint64_t num_cells, const KZGSettings* s) {
  return Guard([&]() -> absl::Status {
    if (num_cells < CELLS_PER_EXT_BLOB / 2 || num_cells > CELLS_PER_EXT_BLOB) {
      return absl::InvalidArgumentError(
          absl::StrCat("there are ", num_cells, " cells, expected 64 to 128"));
    }
    FK20_RETURN_IF_ERROR(RequirePointers(cell_indices, cells));
    FK20_RETURN_IF_ERROR(CheckElements(BytesOf(cells, num_cells)));
    ProveItem item{.data = CordOf(cells, num_cells),
                   .outputs = {.cell_proofs = recovered_proofs != nullptr,
                               .cells = recovered_cells != nullptr}};
    FK20_ASSIGN_OR_RETURN(item.cell_indices, Narrow({cell_indices, num_cells}));
    // Client::Recover would sort the cells, and c-kzg refuses them out of order.
    const auto recover = [&](const Client& client, const CallOptions& options) {
      return client.backend().Compute({&item, 1}, Source::kCells, options);
    };
    FK20_ASSIGN_OR_RETURN(const BlobResult result, Compute(s, item.outputs, recover));
    Deliver(result.cells, recovered_cells);
    Deliver(result.cell_proofs, recovered_proofs);
    return absl::OkStatus();
  });
}

// This is the EVM's precompile, so it is local whatever the trust.
C_KZG_RET verify_kzg_proof(bool* ok, const Bytes48* commitment_bytes, const Bytes32* z_bytes,
                           const Bytes32* y_bytes, const Bytes48* proof_bytes,
                           const KZGSettings* s) {
  return Judge(ok, [&]() -> absl::StatusOr<std::vector<Verdict>> {
    FK20_RETURN_IF_ERROR(RequirePointers(commitment_bytes, z_bytes, y_bytes, proof_bytes));
    const Opening opening{Copy(commitment_bytes), Copy(z_bytes), Copy(y_bytes), Copy(proof_bytes)};
    return Run<Verdict>(s, Work::kLocal, [&](const Client& client, const CallOptions& options) {
      return client.VerifyOpenings({&opening, 1}, options);
    });
  });
}

C_KZG_RET verify_blob_kzg_proof(bool* ok, const Blob* blob, const Bytes48* commitment_bytes,
                                const Bytes48* proof_bytes, const KZGSettings* s) {
  return verify_blob_kzg_proof_batch(ok, blob, commitment_bytes, proof_bytes, 1, s);
}

C_KZG_RET verify_blob_kzg_proof_batch(bool* ok, const Blob* blobs, const Bytes48* commitments_bytes,
                                      const Bytes48* proofs_bytes, uint64_t n,
                                      const KZGSettings* s) {
  return Judge(ok, [&]() -> absl::StatusOr<std::vector<Verdict>> {
    if (n == 0) return std::vector<Verdict>();
    FK20_RETURN_IF_ERROR(RequirePointers(blobs, commitments_bytes, proofs_bytes));
    std::vector<BlobClaim> claims;
    claims.reserve(n);
    for (uint64_t i = 0; i < n; ++i) {
      claims.push_back({CordOf(&blobs[i]), Copy(&commitments_bytes[i]), Copy(&proofs_bytes[i])});
    }
    return Run<Verdict>(s, Work::kVerifying, [&](const Client& client, const CallOptions& options) {
      return client.VerifyBlobs(claims, options);
    });
  });
}

C_KZG_RET verify_cell_kzg_proof_batch(bool* ok, const Bytes48* commitments_bytes,
                                      const uint64_t* cell_indices, const Cell* cells,
                                      const Bytes48* proofs_bytes, uint64_t num_cells,
                                      const KZGSettings* s) {
  return Judge(ok, [&]() -> absl::StatusOr<std::vector<Verdict>> {
    if (num_cells == 0) return std::vector<Verdict>();
    FK20_RETURN_IF_ERROR(RequirePointers(commitments_bytes, cell_indices, cells, proofs_bytes));
    CellBatch batch;
    FK20_ASSIGN_OR_RETURN(batch.cell_indices, Narrow({cell_indices, num_cells}));
    batch.commitments = CordOf(commitments_bytes, num_cells);
    batch.cells = CordOf(cells, num_cells);
    batch.proofs = CordOf(proofs_bytes, num_cells);
    return Run<Verdict>(s, Work::kVerifying, [&](const Client& client, const CallOptions& options) {
      return client.VerifyCells({&batch, 1}, options);
    });
  });
}

}  // extern "C"
}  // namespace fk20::library

FK20_ALIAS(blob_to_kzg_commitment);
FK20_ALIAS(compute_kzg_proof);
FK20_ALIAS(compute_blob_kzg_proof);
FK20_ALIAS(compute_cells_and_kzg_proofs);
FK20_ALIAS(recover_cells_and_kzg_proofs);
FK20_ALIAS(verify_kzg_proof);
FK20_ALIAS(verify_blob_kzg_proof);
FK20_ALIAS(verify_blob_kzg_proof_batch);
FK20_ALIAS(verify_cell_kzg_proof_batch);
