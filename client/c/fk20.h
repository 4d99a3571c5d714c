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
#define FK20_QUOTE(text) #text
#define FK20_EXPAND_AND_QUOTE(macro) FK20_QUOTE(macro)
#define FK20_SYMBOL(name) __asm__(FK20_EXPAND_AND_QUOTE(__USER_LABEL_PREFIX__) "fk20_" #name)
#else
#define FK20_SYMBOL(name)
#endif

#define FK20_LIBRARY_VERSION "0.3.0"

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

// This is the EVM's precompile. It allocates nothing, waits for nothing, and returns only OK or
// BADARGS.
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

// A whole sidecar in one call, and one round trip to the service. Each blob has a commitment, and
// CELLS_PER_EXT_BLOB cells and cell proofs. Any output may be NULL, but not all.
C_KZG_RET fk20_prove_blobs(KZGCommitment* commitments, Cell* cells, KZGProof* cell_proofs,
                           const Blob* blobs, uint64_t num_blobs, const KZGSettings* s);

// recover_cells_and_kzg_proofs for a whole block, whose blobs have the same `num_cells` indices.
// `cells` holds those of the first blob, then those of the second, and so do the outputs.
C_KZG_RET fk20_recover_blobs(Cell* recovered_cells, KZGProof* recovered_proofs,
                             const uint64_t* cell_indices, const Cell* cells, uint64_t num_cells,
                             uint64_t num_blobs, const KZGSettings* s);

// Why this thread's last call failed. The text lasts until the thread's next call.
const char* fk20_last_error(void);

typedef enum {
  FK20_FAULT_NONE = 0,          // The call did not fail for its input.
  FK20_FAULT_NULL = 1,          // A pointer is NULL, or no setup is loaded.
  FK20_FAULT_COUNT = 2,         // There are too few cells to recover from, or too many.
  FK20_FAULT_ELEMENT = 3,       // A field element is not below the modulus.
  FK20_FAULT_POINT = 4,         // 48 bytes are not a point of G1.
  FK20_FAULT_INDEX_RANGE = 5,   // A cell index is not below CELLS_PER_EXT_BLOB.
  FK20_FAULT_INDEX_ORDER = 6,   // A cell index is not above the one before it.
  FK20_FAULT_INCONSISTENT = 7,  // The cells belong to no one blob. The index is the blob's.
  FK20_FAULT_SETUP = 8,         // The setup cannot be loaded as it was given.
} Fk20Fault;

typedef enum {
  FK20_ARGUMENT_NONE = 0,
  FK20_ARGUMENT_BLOBS = 1,
  FK20_ARGUMENT_CELLS = 2,
  FK20_ARGUMENT_CELL_INDICES = 3,
  FK20_ARGUMENT_COMMITMENTS = 4,
  FK20_ARGUMENT_PROOFS = 5,
  FK20_ARGUMENT_Z = 6,
  FK20_ARGUMENT_Y = 7,
} Fk20Argument;

typedef struct {
  uint32_t fault;     // An Fk20Fault.
  uint32_t argument;  // An Fk20Argument.
  uint64_t index;     // Of the value within the argument: 0 if it has only one.
  uint64_t element;   // Within that blob or cell.
} Fk20Refusal;

// The same as data. Of several faults, one that takes no arithmetic to find comes before a point.
void fk20_last_refusal(Fk20Refusal* out);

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
