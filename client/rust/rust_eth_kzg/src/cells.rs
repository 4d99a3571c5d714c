//! The functions of EIP-7594. Each unsafe call passes arrays of the sizes that fk20.h gives.

use std::{array, ptr};

use crate::blame::Input::{Points, Scalars};
use crate::constants::{
    BYTES_PER_CELL, CELLS_PER_EXT_BLOB as CELLS, FIELD_ELEMENTS_PER_BLOB,
    FIELD_ELEMENTS_PER_EXT_BLOB,
};
use crate::errors::{ProofError, RecoveryError, ReedSolomonError, VerifierError};
use crate::ffi::{accepted, FK20};
use crate::{pack, BlobRef, Bytes48Ref, Cell, CellIndex, CellRef, DASContext, Error, KZGProof};

type Cells = [Cell; CELLS];
type Proofs = [KZGProof; CELLS];

/// The cells that `fill` writes, unless libfk20 refuses its input.
fn cells_from(fill: impl FnOnce(*mut u8) -> i32) -> Option<Cells> {
    let mut cells = vec![[0; BYTES_PER_CELL]; CELLS];
    accepted(fill(cells.as_mut_ptr().cast())).then(|| array::from_fn(|i| Box::new(cells[i])))
}

fn first_out_of_range(cell_indices: &[CellIndex]) -> Option<CellIndex> {
    cell_indices
        .iter()
        .copied()
        .find(|&index| index >= CELLS as u64)
}

fn check_recovery(cell_indices: &[CellIndex], num_cells: usize) -> Result<(), RecoveryError> {
    if cell_indices.len() != num_cells {
        Err(RecoveryError::NumCellIndicesNotEqualToNumCells {
            num_cell_indices: cell_indices.len(),
            num_cells,
        })
    } else if let Some(cell_index) = first_out_of_range(cell_indices) {
        Err(RecoveryError::CellIndexOutOfRange {
            cell_index,
            max_number_of_cells: CELLS as u64,
        })
    } else if cell_indices.windows(2).any(|pair| pair[0] >= pair[1]) {
        Err(RecoveryError::CellIndicesNotUniquelyOrdered)
    } else if num_cells < CELLS / 2 {
        Err(RecoveryError::NotEnoughCellsToReconstruct {
            num_cells_received: num_cells,
            min_cells_needed: CELLS / 2,
        })
    } else {
        Ok(())
    }
}

impl DASContext {
    fn extend(&self, blob: BlobRef, proofs: *mut Proofs) -> Result<Cells, Error> {
        cells_from(|cells| unsafe {
            (FK20.compute_cells_and_kzg_proofs)(cells, proofs.cast(), blob.as_ptr(), &self.settings)
        })
        .ok_or_else(|| Error::Serialization(self.blame(&[Scalars(blob)])))
    }

    pub fn compute_cells(&self, blob: BlobRef) -> Result<Cells, Error> {
        self.extend(blob, ptr::null_mut())
    }

    pub fn compute_cells_and_kzg_proofs(&self, blob: BlobRef) -> Result<(Cells, Proofs), Error> {
        let mut proofs = [[0; 48]; CELLS];
        Ok((self.extend(blob, &mut proofs)?, proofs))
    }

    pub fn recover_cells_and_kzg_proofs(
        &self,
        cell_indices: Vec<CellIndex>,
        cells: Vec<CellRef>,
    ) -> Result<(Cells, Proofs), Error> {
        check_recovery(&cell_indices, cells.len()).map_err(Error::Recovery)?;
        let (given, mut proofs) = (pack(&cells), [[0; 48]; CELLS]);
        let recovered = cells_from(|all| unsafe {
            (FK20.recover_cells_and_kzg_proofs)(
                all,
                proofs.as_mut_ptr().cast(),
                cell_indices.as_ptr(),
                given.as_ptr(),
                cells.len() as u64,
                &self.settings,
            )
        });
        recovered.map(|all| (all, proofs)).ok_or_else(|| {
            match self.find_malformed(&[Scalars(&given)]) {
                Some(error) => Error::Serialization(error),
                None => Error::Recovery(RecoveryError::ReedSolomon(
                    ReedSolomonError::PolynomialHasInvalidLength {
                        num_coefficients: FIELD_ELEMENTS_PER_EXT_BLOB,
                        expected_num_coefficients: FIELD_ELEMENTS_PER_BLOB,
                    },
                )),
            }
        })
    }

    pub fn verify_cell_kzg_proof_batch(
        &self,
        commitments: Vec<Bytes48Ref>,
        cell_indices: &[CellIndex],
        cells: Vec<CellRef>,
        proofs: Vec<Bytes48Ref>,
    ) -> Result<(), Error> {
        let count = cells.len();
        if [commitments.len(), cell_indices.len(), proofs.len()] != [count; 3] {
            return Err(Error::Verifier(
                VerifierError::BatchVerificationInputsMustHaveSameLength {
                    commitment_indices_len: commitments.len(),
                    cell_indices_len: cell_indices.len(),
                    cells_len: count,
                    proofs_len: proofs.len(),
                },
            ));
        }
        if let Some(cell_index) = first_out_of_range(cell_indices) {
            return Err(Error::Verifier(VerifierError::CellIndexOutOfRange {
                cell_index,
                max_number_of_cells: CELLS as u64,
            }));
        }
        let (commitments, cells, proofs) = (pack(&commitments), pack(&cells), pack(&proofs));
        let mut ok = false;
        let code = unsafe {
            (FK20.verify_cell_kzg_proof_batch)(
                &mut ok,
                commitments.as_ptr(),
                cell_indices.as_ptr(),
                cells.as_ptr(),
                proofs.as_ptr(),
                count as u64,
                &self.settings,
            )
        };
        if !accepted(code) {
            return Err(Error::Serialization(self.blame(&[
                Points(&commitments),
                Points(&proofs),
                Scalars(&cells),
            ])));
        }
        ok.then_some(()).ok_or(Error::Verifier(VerifierError::FK20(
            ProofError::InvalidProof,
        )))
    }
}
