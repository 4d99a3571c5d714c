//! The functions of EIP-4844. Each unsafe call passes arrays of the sizes that fk20.h gives.

use crate::errors::{Eip4844Error, ProofError};
use crate::ffi;
use crate::refusals::Argument::{self, Blobs, Commitments, Proofs, Y, Z};
use crate::{
    pack, BlobRef, Bytes48Ref, DASContext, Error, KZGCommitment, KZGProof, SerializedScalar,
};

fn refuse(error: ProofError) -> Error {
    Error::EIP4844(Eip4844Error::Verifier(error))
}

fn verdict(ok: bool) -> Result<(), Error> {
    ok.then_some(()).ok_or(refuse(ProofError::InvalidProof))
}

fn check(code: i32, arguments: &[(Argument, &[u8])]) -> Result<(), Error> {
    ffi::check(code)
        .map_err(|why| Error::EIP4844(Eip4844Error::Serialization(why.blame(arguments))))
}

impl DASContext {
    pub fn blob_to_kzg_commitment(&self, blob: BlobRef) -> Result<KZGCommitment, Error> {
        let mut commitment = [0; 48];
        let code = unsafe {
            ffi::blob_to_kzg_commitment(commitment.as_mut_ptr(), blob.as_ptr(), &self.settings)
        };
        ffi::check(code).map_err(|why| Error::Serialization(why.blame(&[(Blobs, blob)])))?;
        Ok(commitment)
    }

    pub fn compute_kzg_proof(
        &self,
        blob: BlobRef,
        z: SerializedScalar,
    ) -> Result<(KZGProof, SerializedScalar), Error> {
        let (mut proof, mut y) = ([0; 48], [0; 32]);
        let code = unsafe {
            ffi::compute_kzg_proof(
                proof.as_mut_ptr(),
                y.as_mut_ptr(),
                blob.as_ptr(),
                z.as_ptr(),
                &self.settings,
            )
        };
        check(code, &[(Blobs, blob), (Z, &z)])?;
        Ok((proof, y))
    }

    pub fn compute_blob_kzg_proof(
        &self,
        blob: BlobRef,
        commitment: Bytes48Ref,
    ) -> Result<KZGProof, Error> {
        let mut proof = [0; 48];
        let code = unsafe {
            ffi::compute_blob_kzg_proof(
                proof.as_mut_ptr(),
                blob.as_ptr(),
                commitment.as_ptr(),
                &self.settings,
            )
        };
        check(code, &[(Blobs, blob), (Commitments, commitment)])?;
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
            ffi::verify_kzg_proof(
                &mut ok,
                commitment.as_ptr(),
                z.as_ptr(),
                y.as_ptr(),
                proof.as_ptr(),
                &self.settings,
            )
        };
        check(
            code,
            &[(Commitments, commitment), (Proofs, proof), (Z, &z), (Y, &y)],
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
            ffi::verify_blob_kzg_proof_batch(
                &mut ok,
                blobs.as_ptr(),
                commitments.as_ptr(),
                proofs.as_ptr(),
                count as u64,
                &self.settings,
            )
        };
        check(
            code,
            &[
                (Blobs, &blobs),
                (Commitments, &commitments),
                (Proofs, &proofs),
            ],
        )?;
        verdict(ok)
    }
}
