//! The runner of conformance.py for `rust_eth_kzg`, which it sets up as Lighthouse does. Its argument
//! is the setup, as JSON. An error's answer also has its `Debug` form.

#[path = "../../protocol.rs"]
mod protocol;

use protocol::{indices, many, one, refusal, serve};
use rust_eth_kzg::constants::RECOMMENDED_PRECOMP_WIDTH;
use rust_eth_kzg::{Cell, DASContext, Error, KZGProof, TrustedSetup, UsePrecomp};

fn show(cells: &[Cell], proofs: &[KZGProof]) -> String {
    cells
        .iter()
        .map(|cell| hex::encode(**cell))
        .chain(proofs.iter().map(hex::encode))
        .collect()
}

fn verdict(result: Result<(), Error>) -> Result<String, Error> {
    match result {
        Err(error) if error.is_proof_invalid() => Ok(format!("false {error:?}")),
        other => other.map(|()| "true".into()),
    }
}

fn refs<T>(values: &[T]) -> Vec<&T> {
    values.iter().collect()
}

fn main() {
    let json = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    let kzg = DASContext::new(
        &TrustedSetup::from_json(&json),
        UsePrecomp::Yes {
            width: RECOMMENDED_PRECOMP_WIDTH,
        },
    );
    serve(|name, a| {
        match name {
            "blob_to_kzg_commitment" => kzg.blob_to_kzg_commitment(&one(a[0])?).map(hex::encode),
            "compute_kzg_proof" => kzg
                .compute_kzg_proof(&one(a[0])?, one(a[1])?)
                .map(|(proof, y)| hex::encode(proof) + &hex::encode(y)),
            "compute_blob_kzg_proof" => kzg
                .compute_blob_kzg_proof(&one(a[0])?, &one(a[1])?)
                .map(hex::encode),
            "compute_cells" => kzg
                .compute_cells(&one(a[0])?)
                .map(|cells| show(&cells, &[])),
            "compute_cells_and_kzg_proofs" => kzg
                .compute_cells_and_kzg_proofs(&one(a[0])?)
                .map(|(c, p)| show(&c, &p)),
            "recover_cells_and_kzg_proofs" => kzg
                .recover_cells_and_kzg_proofs(indices(a[0]), refs(&many(a[1])?))
                .map(|(c, p)| show(&c, &p)),
            "verify_kzg_proof" => {
                verdict(kzg.verify_kzg_proof(&one(a[0])?, one(a[1])?, one(a[2])?, &one(a[3])?))
            }
            "verify_blob_kzg_proof" => {
                verdict(kzg.verify_blob_kzg_proof(&one(a[0])?, &one(a[1])?, &one(a[2])?))
            }
            "verify_blob_kzg_proof_batch" => verdict(kzg.verify_blob_kzg_proof_batch(
                refs(&many(a[0])?),
                refs(&many(a[1])?),
                refs(&many(a[2])?),
            )),
            _ => verdict(kzg.verify_cell_kzg_proof_batch(
                refs(&many(a[0])?),
                &indices(a[1]),
                refs(&many(a[2])?),
                refs(&many(a[3])?),
            )),
        }
        .map_err(refusal)
    });
}
