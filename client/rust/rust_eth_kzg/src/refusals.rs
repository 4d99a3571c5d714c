//! From libfk20's refusals to `rust_eth_kzg`'s errors.

use crate::constants::{BYTES_PER_BLOB, BYTES_PER_CELL};
use crate::errors::SerializationError;
use crate::ffi::{cause, Refusal};

/// Of `Fk20Fault`.
pub mod fault {
    pub const COUNT: u32 = 2;
    pub const POINT: u32 = 4;
    pub const INDEX_RANGE: u32 = 5;
    pub const INDEX_ORDER: u32 = 6;
    pub const INCONSISTENT: u32 = 7;
}

/// Of `Fk20Argument`.
#[derive(Clone, Copy)]
pub enum Argument {
    Blobs = 1,
    Cells = 2,
    Commitments = 4,
    Proofs = 5,
    Z = 6,
    Y = 7,
}

impl Refusal {
    /// The value that is not a point or a field element. Each argument's values lie back to back.
    pub fn blame(&self, arguments: &[(Argument, &[u8])]) -> SerializationError {
        let (argument, packed) = arguments
            .iter()
            .find(|(argument, _)| *argument as u32 == self.argument)
            .unwrap_or_else(|| panic!("libfk20 refused the call: {}", cause()));
        let width = match argument {
            Argument::Blobs => BYTES_PER_BLOB,
            Argument::Cells => BYTES_PER_CELL,
            Argument::Commitments | Argument::Proofs => 48,
            Argument::Z | Argument::Y => 32,
        };
        let value = &packed[self.index as usize * width..][..width];
        if self.fault == fault::POINT {
            let bytes = value.to_vec();
            return SerializationError::CouldNotDeserializeG1Point { bytes };
        }
        let bytes = value[self.element as usize * 32..][..32].to_vec();
        SerializationError::CouldNotDeserializeScalar { bytes }
    }
}
