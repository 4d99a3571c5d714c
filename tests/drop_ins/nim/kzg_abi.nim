# The names that runner.nim takes from c-kzg-4844's binding. Like it, this compiles c-kzg's one C file.
{.compile: "ckzg.c".}
{.push header: "fk20.h".}

type
  KzgSettings* {.importc: "KZGSettings".} = object
  KzgBlob* {.importc: "Blob", completeStruct.} = object
    bytes*: array[131072, uint8]

  KzgCell* {.importc: "Cell", completeStruct.} = object
    bytes*: array[2048, uint8]

  KzgBytes32* {.importc: "Bytes32", completeStruct.} = object
    bytes*: array[32, uint8]

  KzgBytes48* {.importc: "Bytes48", completeStruct.} = object
    bytes*: array[48, uint8]

using
  s: ptr KzgSettings
  ok: var bool
  blob, blobs: ptr KzgBlob
  cells, all: ptr KzgCell
  z, y: ptr KzgBytes32
  commitment, commitments, proof, proofs: ptr KzgBytes48
  point: var KzgBytes48
  indices: ptr uint64
  n: uint64

{.push importc.}
proc load_trusted_setup_file*(s; file: File; n): cint
proc blob_to_kzg_commitment*(point; blob; s): cint
proc compute_kzg_proof*(point; value: var KzgBytes32; blob; z; s): cint
proc compute_blob_kzg_proof*(point; blob; commitment; s): cint
proc compute_cells_and_kzg_proofs*(cells; proofs; blob; s): cint
proc recover_cells_and_kzg_proofs*(all; proofs; indices; cells; n; s): cint
proc verify_kzg_proof*(ok; commitment; z; y; proof; s): cint
proc verify_blob_kzg_proof*(ok; blob; commitment; proof; s): cint
proc verify_blob_kzg_proof_batch*(ok; blobs; commitments; proofs; n; s): cint
proc verify_cell_kzg_proof_batch*(ok; commitments; indices; cells; proofs; n; s): cint
{.pop.}
{.pop.}
