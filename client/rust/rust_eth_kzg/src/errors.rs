//! The errors of `rust_eth_kzg` that can arise here, with its names and its `Debug` output.

use crate::CellIndex;

/// Bad input, or a false proof. It is never an outage.
#[derive(Debug)]
pub enum Error {
    Prover(ProverError),
    Verifier(VerifierError),
    Recovery(RecoveryError),
    Serialization(SerializationError),
    EIP4844(Eip4844Error),
}

impl Error {
    /// Whether the input was well formed, and the proof false.
    pub const fn is_proof_invalid(&self) -> bool {
        match self {
            Self::Verifier(error) => matches!(error, VerifierError::FK20(_)),
            Self::EIP4844(Eip4844Error::Verifier(error)) => {
                matches!(error, ProofError::InvalidProof)
            }
            _ => false,
        }
    }
}

#[derive(Debug)]
pub enum ProverError {}

#[derive(Debug)]
pub enum VerifierError {
    CellIndexOutOfRange {
        cell_index: CellIndex,
        max_number_of_cells: u64,
    },
    BatchVerificationInputsMustHaveSameLength {
        commitment_indices_len: usize,
        cell_indices_len: usize,
        cells_len: usize,
        proofs_len: usize,
    },
    FK20(ProofError),
}

#[derive(Debug)]
pub enum RecoveryError {
    NumCellIndicesNotEqualToNumCells {
        num_cell_indices: usize,
        num_cells: usize,
    },
    CellIndexOutOfRange {
        cell_index: CellIndex,
        max_number_of_cells: u64,
    },
    CellIndicesNotUniquelyOrdered,
    NotEnoughCellsToReconstruct {
        num_cells_received: usize,
        min_cells_needed: usize,
    },
    ReedSolomon(ReedSolomonError),
}

#[derive(Debug)]
pub enum ReedSolomonError {
    /// The cells belong to no one blob.
    PolynomialHasInvalidLength {
        num_coefficients: usize,
        expected_num_coefficients: usize,
    },
}

#[derive(Debug)]
pub enum SerializationError {
    CouldNotDeserializeScalar { bytes: Vec<u8> },
    CouldNotDeserializeG1Point { bytes: Vec<u8> },
}

#[derive(Debug)]
pub enum Eip4844Error {
    Verifier(ProofError),
    Serialization(SerializationError),
}

#[derive(Debug)]
pub enum ProofError {
    InvalidProof,
    BatchVerificationInputsMustHaveSameLength {
        blobs_len: usize,
        commitments_len: usize,
        proofs_len: usize,
    },
}
