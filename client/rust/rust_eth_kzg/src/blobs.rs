//! The functions of EIP-4844. Each unsafe call passes arrays of the sizes that fk20.h gives.

use crate::blame::Input::{self, Points, Scalars};
use crate::errors::{Eip4844Error, ProofError};
use crate::ffi::{accepted, FK20};
use crate::{
    pack, BlobRef, Bytes48Ref, DASContext, Error, KZGCommitment, KZGProof, SerializedScalar,
};

fn refuse(error: ProofError) -> Error {
    Error::EIP4844(Eip4844Error::Verifier(error))
}

fn verdict(ok: bool) -> Result<(), Error> {
    ok.then_some(()).ok_or(refuse(ProofError::InvalidProof))
}

impl DASContext {
    fn check(&self, code: i32, inputs: &[Input]) -> Result<(), Error> {
        if accepted(code) {
            return Ok(());
        }
        Err(Error::EIP4844(Eip4844Error::Serialization(
            self.blame(inputs),
        )))
    }

    pub fn blob_to_kzg_commitment(&self, blob: BlobRef) -> Result<KZGCommitment, Error> {
        let mut commitment = [0; 48];
        let code = unsafe {
            (FK20.blob_to_kzg_commitment)(commitment.as_mut_ptr(), blob.as_ptr(), &self.settings)
        };
        accepted(code)
            .then_some(commitment)
            .ok_or_else(|| Error::Serialization(self.blame(&[Scalars(blob)])))
    }

    pub fn compute_kzg_proof(
        &self,
        blob: BlobRef,
        z: SerializedScalar,
    ) -> Result<(KZGProof, SerializedScalar), Error> {
        let (mut proof, mut y) = ([0; 48], [0; 32]);
        let code = unsafe {
            (FK20.compute_kzg_proof)(
                proof.as_mut_ptr(),
                y.as_mut_ptr(),
                blob.as_ptr(),
                z.as_ptr(),
                &self.settings,
            )
        };
        self.check(code, &[Scalars(blob), Scalars(&z)])?;
        Ok((proof, y))
    }

    pub fn compute_blob_kzg_proof(
        &self,
        blob: BlobRef,
        commitment: Bytes48Ref,
    ) -> Result<KZGProof, Error> {
        let mut proof = [0; 48];
        let code = unsafe {
            (FK20.compute_blob_kzg_proof)(
                proof.as_mut_ptr(),
                blob.as_ptr(),
                commitment.as_ptr(),
                &self.settings,
            )
        };
        self.check(code, &[Scalars(blob), Points(commitment)])?;
        Ok(proof)
    }

    pub fn verify_kzg_proof(
        &self,
        commitment: Bytes48Ref,
        z: SerializedScalar,
        y: SerializedScalar,
        proof: Bytes48Ref,
    ) -> Result<(), Error> {
        let mut ok = false;
        let code = unsafe {
            (FK20.verify_kzg_proof)(
                &mut ok,
                commitment.as_ptr(),
                z.as_ptr(),
                y.as_ptr(),
                proof.as_ptr(),
                &self.settings,
            )
        };
        self.check(
            code,
            &[Points(commitment), Points(proof), Scalars(&z), Scalars(&y)],
        )?;
        verdict(ok)
    }

    pub fn verify_blob_kzg_proof(
        &self,
        blob: BlobRef,
        commitment: Bytes48Ref,
        proof: Bytes48Ref,
    ) -> Result<(), Error> {
        self.verify_blob_kzg_proof_batch(vec![blob], vec![commitment], vec![proof])
    }

    pub fn verify_blob_kzg_proof_batch(
        &self,
        blobs: Vec<BlobRef>,
        commitments: Vec<Bytes48Ref>,
        proofs: Vec<Bytes48Ref>,
    ) -> Result<(), Error> {
        let count = blobs.len();
        if commitments.len() != count || proofs.len() != count {
            return Err(refuse(
                ProofError::BatchVerificationInputsMustHaveSameLength {
                    blobs_len: count,
                    commitments_len: commitments.len(),
                    proofs_len: proofs.len(),
                },
            ));
        }
        let (blobs, commitments, proofs) = (pack(&blobs), pack(&commitments), pack(&proofs));
        let mut ok = false;
        let code = unsafe {
            (FK20.verify_blob_kzg_proof_batch)(
                &mut ok,
                blobs.as_ptr(),
                commitments.as_ptr(),
                proofs.as_ptr(),
                count as u64,
                &self.settings,
            )
        };
        self.check(
            code,
            &[Scalars(&blobs), Points(&commitments), Points(&proofs)],
        )?;
        verdict(ok)
    }
}
