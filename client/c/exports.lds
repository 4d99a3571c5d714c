{
  global:
    fk20_*;
    load_trusted_setup*;
    free_trusted_setup*;
    blob_to_kzg_commitment;
    compute_kzg_proof;
    compute_blob_kzg_proof;
    compute_cells_and_kzg_proofs;
    recover_cells_and_kzg_proofs;
    verify_kzg_proof;
    verify_blob_kzg_proof;
    verify_blob_kzg_proof_batch;
    verify_cell_kzg_proof_batch;
  local: *;
};
