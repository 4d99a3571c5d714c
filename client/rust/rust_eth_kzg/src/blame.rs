//! libfk20 says only that an input is malformed. This finds which.

use crate::errors::SerializationError;
use crate::ffi::{accepted, last_error, FK20};
use crate::DASContext;

const MODULUS: [u128; 2] = [
    0x73eda753299d7d483339d80809a1d805,
    0x53bda402fffe5bfeffffffff00000001,
];

/// Values that lie back to back.
pub enum Input<'a> {
    Scalars(&'a [u8]),
    Points(&'a [u8]),
}

impl DASContext {
    pub(crate) fn find_malformed(&self, inputs: &[Input]) -> Option<SerializationError> {
        let modulus = MODULUS.map(u128::to_be_bytes);
        inputs.iter().find_map(|input| match input {
            Input::Scalars(packed) => packed
                .chunks(32)
                .find(|scalar| *scalar >= modulus.as_flattened())
                .map(|bad| SerializationError::CouldNotDeserializeScalar {
                    bytes: bad.to_vec(),
                }),
            Input::Points(packed) => packed
                .chunks_exact(48)
                .find(|point| !self.is_in_group(point))
                .map(|bad| SerializationError::CouldNotDeserializeG1Point {
                    bytes: bad.to_vec(),
                }),
        })
    }

    pub(crate) fn blame(&self, inputs: &[Input]) -> SerializationError {
        let cause = last_error();
        self.find_malformed(inputs)
            .unwrap_or_else(|| panic!("libfk20 refused sound input: {cause}"))
    }

    fn is_in_group(&self, point: &[u8]) -> bool {
        let (point, zero) = (point[..48].as_ptr(), [0; 32]);
        // SAFETY: the sizes are those of fk20.h.
        accepted(unsafe {
            (FK20.verify_kzg_proof)(
                &mut false,
                point,
                zero.as_ptr(),
                zero.as_ptr(),
                point,
                &self.settings,
            )
        })
    }
}
