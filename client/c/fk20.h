// libfk20: the C functions of c-kzg-4844, answered by an fk20d service or by this CPU.
//
// The names, types, bytes and return codes are those of c-kzg-4844 2.1, so a program that was built
// against its headers may link this library in its place. The environment says where the work is
// done; see docs/library.md. Any thread may call any function, also in a forked child. An outage of
// the service is never an error: the CPU answers.
//
// A program that has c-kzg-4844 compiled in too should define FK20_PREFIXED_SYMBOLS first. The same
// declarations then bind to "fk20_" and their names, which the linker cannot confuse.
#ifndef FK20_H_
#define FK20_H_

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef FK20_PREFIXED_SYMBOLS
#define FK20_SYMBOL(name) __asm__("fk20_" #name)
#else
#define FK20_SYMBOL(name)
#endif

#define BYTES_PER_FIELD_ELEMENT 32
#define BYTES_PER_COMMITMENT 48
#define BYTES_PER_PROOF 48
#define FIELD_ELEMENTS_PER_BLOB 4096
#define FIELD_ELEMENTS_PER_CELL 64
#define BYTES_PER_BLOB 131072
#define BYTES_PER_CELL 2048
#define CELLS_PER_EXT_BLOB 128

typedef enum {
  C_KZG_OK = 0,
  C_KZG_BADARGS = 1,  // The input is malformed. A proof that is merely false is OK, with *ok false.
  C_KZG_ERROR = 2,    // This machine cannot compute. It says nothing about the input.
  C_KZG_MALLOC = 3,
} C_KZG_RET;

// clang-format off
typedef struct { uint8_t bytes[32]; } Bytes32;
typedef struct { uint8_t bytes[48]; } Bytes48;
typedef struct { uint8_t bytes[BYTES_PER_BLOB]; } Blob;
typedef struct { uint8_t bytes[BYTES_PER_CELL]; } Cell;
// clang-format on
typedef Bytes48 KZGCommitment;
typedef Bytes48 KZGProof;

// The caller allocates it, and may move it. It is as large as c-kzg's.
typedef struct {
  void* handle;
  uint64_t unused[9];
} KZGSettings;

// Each load reads the environment. `precompute` must be at most 15, and is otherwise ignored. A
// setup whose points are not powers of one secret is BADARGS.
C_KZG_RET load_trusted_setup(KZGSettings* out, const uint8_t* g1_monomial_bytes,
                             uint64_t num_g1_monomial_bytes, const uint8_t* g1_lagrange_bytes,
                             uint64_t num_g1_lagrange_bytes, const uint8_t* g2_monomial_bytes,
                             uint64_t num_g2_monomial_bytes, uint64_t precompute)
    FK20_SYMBOL(load_trusted_setup);
C_KZG_RET load_trusted_setup_file(KZGSettings* out, FILE* in, uint64_t precompute)
    FK20_SYMBOL(load_trusted_setup_file);
void free_trusted_setup(KZGSettings* s) FK20_SYMBOL(free_trusted_setup);

// The same with the settings on the heap, as the C# binding wants them. NULL is a failure.
KZGSettings* load_trusted_setup_wrap(const char* path, size_t precompute)
    FK20_SYMBOL(load_trusted_setup_wrap);
void free_trusted_setup_wrap(KZGSettings* s) FK20_SYMBOL(free_trusted_setup_wrap);

C_KZG_RET blob_to_kzg_commitment(KZGCommitment* out, const Blob* blob, const KZGSettings* s)
    FK20_SYMBOL(blob_to_kzg_commitment);
C_KZG_RET compute_kzg_proof(KZGProof* proof_out, Bytes32* y_out, const Blob* blob,
                            const Bytes32* z_bytes, const KZGSettings* s)
    FK20_SYMBOL(compute_kzg_proof);
C_KZG_RET compute_blob_kzg_proof(KZGProof* out, const Blob* blob, const Bytes48* commitment_bytes,
                                 const KZGSettings* s) FK20_SYMBOL(compute_blob_kzg_proof);

// Each output has CELLS_PER_EXT_BLOB entries. Either may be NULL, but not both.
C_KZG_RET compute_cells_and_kzg_proofs(Cell* cells, KZGProof* proofs, const Blob* blob,
                                       const KZGSettings* s)
    FK20_SYMBOL(compute_cells_and_kzg_proofs);
// Likewise, from 64 to 128 cells with strictly ascending indices. Cells that belong to no one blob
// are BADARGS, where c-kzg returns wrong results.
C_KZG_RET recover_cells_and_kzg_proofs(Cell* recovered_cells, KZGProof* recovered_proofs,
                                       const uint64_t* cell_indices, const Cell* cells,
                                       uint64_t num_cells, const KZGSettings* s)
    FK20_SYMBOL(recover_cells_and_kzg_proofs);

C_KZG_RET verify_kzg_proof(bool* ok, const Bytes48* commitment_bytes, const Bytes32* z_bytes,
                           const Bytes32* y_bytes, const Bytes48* proof_bytes, const KZGSettings* s)
    FK20_SYMBOL(verify_kzg_proof);
C_KZG_RET verify_blob_kzg_proof(bool* ok, const Blob* blob, const Bytes48* commitment_bytes,
                                const Bytes48* proof_bytes, const KZGSettings* s)
    FK20_SYMBOL(verify_blob_kzg_proof);
C_KZG_RET verify_blob_kzg_proof_batch(bool* ok, const Blob* blobs, const Bytes48* commitments_bytes,
                                      const Bytes48* proofs_bytes, uint64_t n, const KZGSettings* s)
    FK20_SYMBOL(verify_blob_kzg_proof_batch);
C_KZG_RET verify_cell_kzg_proof_batch(bool* ok, const Bytes48* commitments_bytes,
                                      const uint64_t* cell_indices, const Cell* cells,
                                      const Bytes48* proofs_bytes, uint64_t num_cells,
                                      const KZGSettings* s)
    FK20_SYMBOL(verify_cell_kzg_proof_batch);

// The rest is not c-kzg's.

// Loads the setup of the Ethereum KZG ceremony, which the library holds.
C_KZG_RET fk20_load_mainnet_setup(KZGSettings* out);
// Loads a setup from the content of a file: c-kzg's text form, or the specification's JSON.
C_KZG_RET fk20_load_setup_text(KZGSettings* out, const char* text, size_t size);

// Why this thread's last call failed. The text lasts until the thread's next call.
const char* fk20_last_error(void);

// Of the whole process. Each call that got a result or a verdict is in one of the first three.
typedef struct {
  uint64_t service;   // The service answered.
  uint64_t local;     // The CPU answered, as configured.
  uint64_t fallback;  // The CPU answered because the service could not.
  uint64_t outages;   // How often the work has left the service.
} Fk20Counts;
void fk20_get_counts(Fk20Counts* out);

#ifdef __cplusplus
}
#endif

#endif  // FK20_H_
