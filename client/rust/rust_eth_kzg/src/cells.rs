//! The functions of EIP-7594. Each unsafe call passes arrays of the sizes that fk20.h gives.

use std::{array, ptr};

use crate::constants::{
    BYTES_PER_CELL, CELLS_PER_EXT_BLOB as CELLS, FIELD_ELEMENTS_PER_BLOB,
    FIELD_ELEMENTS_PER_EXT_BLOB,
};
use crate::errors::{ProofError, RecoveryError, ReedSolomonError, VerifierError};
use crate::ffi::{self, Refusal};
use crate::refusals::{fault, Argument};
use crate::{pack, BlobRef, Bytes48Ref, Cell, CellIndex, CellRef, DASContext, Error, KZGProof};

type Cells = [Cell; CELLS];
type Proofs = [KZGProof; CELLS];

/// The cells that `fill` writes.
fn cells_from(fill: impl FnOnce(*mut u8) -> i32) -> Result<Cells, Refusal> {
    let mut cells = vec![[0; BYTES_PER_CELL]; CELLS];
    ffi::check(fill(cells.as_mut_ptr().cast()))?;
    Ok(array::from_fn(|i| Box::new(cells[i])))
}

fn recovery_error(why: &Refusal, cell_indices: &[CellIndex], cells: &[u8]) -> Error {
    Error::Recovery(match why.fault {
        fault::INDEX_RANGE => RecoveryError::CellIndexOutOfRange {
            cell_index: cell_indices[why.index as usize],
            max_number_of_cells: CELLS as u64,
        },
        fault::COUNT if cell_indices.len() < CELLS => RecoveryError::NotEnoughCellsToReconstruct {
            num_cells_received: cell_indices.len(),
            min_cells_needed: CELLS / 2,
        },
        fault::COUNT | fault::INDEX_ORDER => RecoveryError::CellIndicesNotUniquelyOrdered,
        fault::INCONSISTENT => {
            RecoveryError::ReedSolomon(ReedSolomonError::PolynomialHasInvalidLength {
                num_coefficients: FIELD_ELEMENTS_PER_EXT_BLOB,
                expected_num_coefficients: FIELD_ELEMENTS_PER_BLOB,
            })
        }
        _ => return Error::Serialization(why.blame(&[(Argument::Cells, cells)])),
    })
}

impl DASContext {
    fn extend(&self, blob: BlobRef, proofs: *mut Proofs) -> Result<Cells, Error> {
        cells_from(|cells| unsafe {
            ffi::compute_cells_and_kzg_proofs(cells, proofs.cast(), blob.as_ptr(), &self.settings)
        })
        .map_err(|why| Error::Serialization(why.blame(&[(Argument::Blobs, blob)])))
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
        if cell_indices.len() != cells.len() {
            return Err(Error::Recovery(
                RecoveryError::NumCellIndicesNotEqualToNumCells {
                    num_cell_indices: cell_indices.len(),
                    num_cells: cells.len(),
                },
            ));
        }
        let (given, mut proofs) = (pack(&cells), [[0; 48]; CELLS]);
        let recovered = cells_from(|all| unsafe {
            ffi::recover_cells_and_kzg_proofs(
                all,
                proofs.as_mut_ptr().cast(),
                cell_indices.as_ptr(),
                given.as_ptr(),
                cells.len() as u64,
                &self.settings,
            )
        });
        let all = recovered.map_err(|why| recovery_error(&why, &cell_indices, &given))?;
        Ok((all, proofs))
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
        let (commitments, cells, proofs) = (pack(&commitments), pack(&cells), pack(&proofs));
        let mut ok = false;
        let code = unsafe {
            ffi::verify_cell_kzg_proof_batch(
                &mut ok,
                commitments.as_ptr(),
                cell_indices.as_ptr(),
                cells.as_ptr(),
                proofs.as_ptr(),
                count as u64,
                &self.settings,
            )
        };
        ffi::check(code).map_err(|why| match why.fault {
            fault::INDEX_RANGE => Error::Verifier(VerifierError::CellIndexOutOfRange {
                cell_index: cell_indices[why.index as usize],
                max_number_of_cells: CELLS as u64,
            }),
            _ => Error::Serialization(why.blame(&[
                (Argument::Commitments, &commitments),
                (Argument::Proofs, &proofs),
                (Argument::Cells, &cells),
            ])),
        })?;
        ok.then_some(()).ok_or(Error::Verifier(VerifierError::FK20(
            ProofError::InvalidProof,
        )))
    }
}
