// The functions of fk20.h and fk20_transport.h, under the names that start with "fk20_". They are
// weak, so a program that links two copies of the library uses one, with one set of tables.
#define FK20_PREFIXED_SYMBOLS

#include <memory>
#include <new>

#include "client/c/boundary.h"
#include "client/c/calls.h"
#include "client/c/transport.h"
#include "kernels/base/bytes.h"

#define FK20_EXPORT __attribute__((weak, visibility("default")))

using fk20::TrustedSetup;
using fk20::library::Function;
using fk20::library::Load;
using fk20::library::Serve;

FK20_EXPORT C_KZG_RET load_trusted_setup(KZGSettings* out, const uint8_t* g1_monomial_bytes,
                                         uint64_t num_g1_monomial_bytes,
                                         const uint8_t* g1_lagrange_bytes,
                                         uint64_t num_g1_lagrange_bytes,
                                         const uint8_t* g2_monomial_bytes,
                                         uint64_t num_g2_monomial_bytes, uint64_t precompute) {
  return Load(out, precompute, {g1_monomial_bytes, g1_lagrange_bytes, g2_monomial_bytes}, [&] {
    return TrustedSetup::FromPoints(fk20::BytesOf(g1_monomial_bytes, num_g1_monomial_bytes),
                                    fk20::BytesOf(g1_lagrange_bytes, num_g1_lagrange_bytes),
                                    fk20::BytesOf(g2_monomial_bytes, num_g2_monomial_bytes));
  });
}

FK20_EXPORT C_KZG_RET load_trusted_setup_file(KZGSettings* out, FILE* in, uint64_t precompute) {
  return Load(out, precompute, {in}, [&] { return fk20::library::ReadSetup(in); });
}

FK20_EXPORT C_KZG_RET fk20_load_mainnet_setup(KZGSettings* out) {
  return Load(out, 0, {}, [] { return TrustedSetup::Mainnet(); });
}

FK20_EXPORT C_KZG_RET fk20_load_setup_text(KZGSettings* out, const char* text, size_t size) {
  return Load(out, 0, {text}, [&] { return TrustedSetup::Parse({text, size}); });
}

FK20_EXPORT void free_trusted_setup(KZGSettings* s) { fk20::library::Unload(s); }

FK20_EXPORT KZGSettings* load_trusted_setup_wrap(const char* path, size_t precompute) {
  std::unique_ptr<KZGSettings> settings(new (std::nothrow) KZGSettings);
  const auto read = [&] { return fk20::library::ReadSetup(path); };
  return Load(settings.get(), precompute, {path}, read) == C_KZG_OK ? settings.release() : nullptr;
}

FK20_EXPORT void free_trusted_setup_wrap(KZGSettings* s) {
  fk20::library::Unload(s);
  delete s;
}

FK20_EXPORT C_KZG_RET blob_to_kzg_commitment(KZGCommitment* out, const Blob* blob,
                                             const KZGSettings* s) {
  return Serve(s, Function::kCommit, {blob}, {.operation = FK20_PROVE, .count = 1, .blobs = blob},
               {.commitments = out});
}

FK20_EXPORT C_KZG_RET compute_kzg_proof(KZGProof* proof_out, Bytes32* y_out, const Blob* blob,
                                        const Bytes32* z_bytes, const KZGSettings* s) {
  return Serve(s, Function::kOpen, {proof_out, y_out, blob, z_bytes},
               {.operation = FK20_OPEN, .count = 1, .blobs = blob, .points = z_bytes},
               {.proofs = proof_out, .values = y_out});
}

FK20_EXPORT C_KZG_RET compute_blob_kzg_proof(KZGProof* out, const Blob* blob,
                                             const Bytes48* commitment_bytes,
                                             const KZGSettings* s) {
  return Serve(
      s, Function::kProveBlob, {out, blob, commitment_bytes},
      {.operation = FK20_PROVE, .count = 1, .blobs = blob, .commitments = commitment_bytes},
      {.proofs = out});
}

FK20_EXPORT C_KZG_RET compute_cells_and_kzg_proofs(Cell* cells, KZGProof* proofs, const Blob* blob,
                                                   const KZGSettings* s) {
  return Serve(s, proofs != nullptr ? Function::kProveCells : Function::kExtend, {blob},
               {.operation = FK20_PROVE, .count = 1, .blobs = blob},
               {.cells = cells, .cell_proofs = proofs});
}

FK20_EXPORT C_KZG_RET fk20_prove_blobs(KZGCommitment* commitments, Cell* cells,
                                       KZGProof* cell_proofs, const Blob* blobs, uint64_t num_blobs,
                                       const KZGSettings* s) {
  return Serve(s, Function::kProveBlobs, {blobs},
               {.operation = FK20_PROVE, .count = num_blobs, .blobs = blobs},
               {.commitments = commitments, .cells = cells, .cell_proofs = cell_proofs});
}

FK20_EXPORT C_KZG_RET recover_cells_and_kzg_proofs(Cell* recovered_cells,
                                                   KZGProof* recovered_proofs,
                                                   const uint64_t* cell_indices, const Cell* cells,
                                                   uint64_t num_cells, const KZGSettings* s) {
  return Serve(s, recovered_proofs != nullptr ? Function::kRecover : Function::kRecoverCells,
               {cell_indices, cells},
               {.operation = FK20_RECOVER,
                .count = 1,
                .cells_per_blob = num_cells,
                .cells = cells,
                .cell_indices = cell_indices},
               {.cells = recovered_cells, .cell_proofs = recovered_proofs});
}

FK20_EXPORT C_KZG_RET fk20_recover_blobs(Cell* recovered_cells, KZGProof* recovered_proofs,
                                         const uint64_t* cell_indices, const Cell* cells,
                                         uint64_t num_cells, uint64_t num_blobs,
                                         const KZGSettings* s) {
  return Serve(s, Function::kRecoverBlobs, {cell_indices, cells},
               {.operation = FK20_RECOVER,
                .count = num_blobs,
                .cells_per_blob = num_cells,
                .cells = cells,
                .cell_indices = cell_indices},
               {.cells = recovered_cells, .cell_proofs = recovered_proofs});
}

FK20_EXPORT C_KZG_RET verify_kzg_proof(bool* ok, const Bytes48* commitment_bytes,
                                       const Bytes32* z_bytes, const Bytes32* y_bytes,
                                       const Bytes48* proof_bytes, const KZGSettings* s) {
  return fk20::library::ServePrecompile(s, ok, commitment_bytes, z_bytes, y_bytes, proof_bytes);
}

FK20_EXPORT C_KZG_RET verify_blob_kzg_proof(bool* ok, const Blob* blob,
                                            const Bytes48* commitment_bytes,
                                            const Bytes48* proof_bytes, const KZGSettings* s) {
  return Serve(s, Function::kVerifyBlob, {blob, commitment_bytes, proof_bytes},
               {.operation = FK20_VERIFY_BLOBS,
                .count = 1,
                .blobs = blob,
                .commitments = commitment_bytes,
                .proofs = proof_bytes},
               {.valid = ok});
}

FK20_EXPORT C_KZG_RET verify_blob_kzg_proof_batch(bool* ok, const Blob* blobs,
                                                  const Bytes48* commitments_bytes,
                                                  const Bytes48* proofs_bytes, uint64_t n,
                                                  const KZGSettings* s) {
  return Serve(s, Function::kVerifyBlobs, {blobs, commitments_bytes, proofs_bytes},
               {.operation = FK20_VERIFY_BLOBS,
                .count = n,
                .blobs = blobs,
                .commitments = commitments_bytes,
                .proofs = proofs_bytes},
               {.valid = ok});
}

FK20_EXPORT C_KZG_RET verify_cell_kzg_proof_batch(bool* ok, const Bytes48* commitments_bytes,
                                                  const uint64_t* cell_indices, const Cell* cells,
                                                  const Bytes48* proofs_bytes, uint64_t num_cells,
                                                  const KZGSettings* s) {
  return Serve(s, Function::kVerifyCells, {commitments_bytes, cell_indices, cells, proofs_bytes},
               {.operation = FK20_VERIFY_CELLS,
                .count = num_cells,
                .cells = cells,
                .cell_indices = cell_indices,
                .commitments = commitments_bytes,
                .proofs = proofs_bytes},
               {.valid = ok});
}

FK20_EXPORT const char* fk20_last_error() { return fk20::library::LastError(); }

FK20_EXPORT void fk20_last_refusal(Fk20Refusal* out) {
  if (out != nullptr) *out = fk20::library::LastRefusal();
}

FK20_EXPORT void fk20_get_counts(Fk20Counts* out) {
  if (out != nullptr) *out = fk20::library::ProcessCounts().Totals();
}

FK20_EXPORT C_KZG_RET fk20_set_transport(const Fk20Transport* transport) {
  return fk20::library::Guard([&] { return fk20::library::SetHostsTransport(transport); });
}
