// The same functions under c-kzg's own names. A program that has c-kzg too leaves this file out, as
// a linker does with its part of libfk20.a.
#include "client/c/fk20.h"

#define FK20_FORWARD(result, name, parameters, ...) \
  extern "C" decltype(name) fk20_##name;            \
  result name parameters { return fk20_##name(__VA_ARGS__); }

using Settings = const KZGSettings*;

// clang-format off
FK20_FORWARD(C_KZG_RET, load_trusted_setup,
             (KZGSettings* out, const uint8_t* monomial, uint64_t monomial_size,
              const uint8_t* lagrange, uint64_t lagrange_size, const uint8_t* g2, uint64_t g2_size,
              uint64_t precompute),
             out, monomial, monomial_size, lagrange, lagrange_size, g2, g2_size, precompute)
FK20_FORWARD(C_KZG_RET, load_trusted_setup_file, (KZGSettings* out, FILE* in, uint64_t precompute),
             out, in, precompute)
FK20_FORWARD(void, free_trusted_setup, (KZGSettings* s), s)
FK20_FORWARD(KZGSettings*, load_trusted_setup_wrap, (const char* path, size_t precompute),
             path, precompute)
FK20_FORWARD(void, free_trusted_setup_wrap, (KZGSettings* s), s)

FK20_FORWARD(C_KZG_RET, blob_to_kzg_commitment, (Bytes48* out, const Blob* blob, Settings s),
             out, blob, s)
FK20_FORWARD(C_KZG_RET, compute_kzg_proof,
             (Bytes48* proof, Bytes32* y, const Blob* blob, const Bytes32* z, Settings s),
             proof, y, blob, z, s)
FK20_FORWARD(C_KZG_RET, compute_blob_kzg_proof,
             (Bytes48* out, const Blob* blob, const Bytes48* commitment, Settings s),
             out, blob, commitment, s)
FK20_FORWARD(C_KZG_RET, compute_cells_and_kzg_proofs,
             (Cell* cells, Bytes48* proofs, const Blob* blob, Settings s),
             cells, proofs, blob, s)
FK20_FORWARD(C_KZG_RET, recover_cells_and_kzg_proofs,
             (Cell* all, Bytes48* proofs, const uint64_t* indices, const Cell* cells, uint64_t n,
              Settings s),
             all, proofs, indices, cells, n, s)

FK20_FORWARD(C_KZG_RET, verify_kzg_proof,
             (bool* ok, const Bytes48* commitment, const Bytes32* z, const Bytes32* y,
              const Bytes48* proof, Settings s),
             ok, commitment, z, y, proof, s)
FK20_FORWARD(C_KZG_RET, verify_blob_kzg_proof,
             (bool* ok, const Blob* blob, const Bytes48* commitment, const Bytes48* proof,
              Settings s),
             ok, blob, commitment, proof, s)
FK20_FORWARD(C_KZG_RET, verify_blob_kzg_proof_batch,
             (bool* ok, const Blob* blobs, const Bytes48* commitments, const Bytes48* proofs,
              uint64_t n, Settings s),
             ok, blobs, commitments, proofs, n, s)
FK20_FORWARD(C_KZG_RET, verify_cell_kzg_proof_batch,
             (bool* ok, const Bytes48* commitments, const uint64_t* indices, const Cell* cells,
              const Bytes48* proofs, uint64_t n, Settings s),
             ok, commitments, indices, cells, proofs, n, s)
// clang-format on
