//! The runner of conformance.py for the c-kzg crate.

#[path = "../../../protocol.rs"]
mod protocol;

use c_kzg::{Blob, Bytes48, Cell, KzgProof};
use protocol::{indices, many, one, refusal, serve, Refusal};

fn list<const N: usize, T>(argument: &str, new: fn([u8; N]) -> T) -> Result<Vec<T>, Refusal> {
    Ok(many(argument)?.into_iter().map(new).collect())
}

fn show(cells: &[Cell], proofs: &[KzgProof]) -> String {
    let cells = cells.iter().map(|cell| hex::encode(cell.to_bytes()));
    cells
        .chain(proofs.iter().map(KzgProof::as_hex_string))
        .collect()
}

fn main() {
    let kzg = c_kzg::ethereum_kzg_settings(0);
    serve(|name, a| {
        let blob = || one(a[0]).map(Blob::new);
        match name {
            "blob_to_kzg_commitment" => kzg
                .blob_to_kzg_commitment(&blob()?)
                .map(|c| c.as_hex_string()),
            "compute_kzg_proof" => kzg
                .compute_kzg_proof(&blob()?, &one(a[1])?.into())
                .map(|(proof, y)| proof.as_hex_string() + &hex::encode(*y)),
            "compute_blob_kzg_proof" => kzg
                .compute_blob_kzg_proof(&blob()?, &one(a[1])?.into())
                .map(|p| p.as_hex_string()),
            "compute_cells" => kzg.compute_cells(&blob()?).map(|cells| show(&*cells, &[])),
            "compute_cells_and_kzg_proofs" => kzg
                .compute_cells_and_kzg_proofs(&blob()?)
                .map(|(c, p)| show(&*c, &*p)),
            "recover_cells_and_kzg_proofs" => kzg
                .recover_cells_and_kzg_proofs(&indices(a[0]), &list(a[1], Cell::new)?)
                .map(|(c, p)| show(&*c, &*p)),
            "verify_kzg_proof" => kzg
                .verify_kzg_proof(
                    &one(a[0])?.into(),
                    &one(a[1])?.into(),
                    &one(a[2])?.into(),
                    &one(a[3])?.into(),
                )
                .map(|ok| ok.to_string()),
            "verify_blob_kzg_proof" => kzg
                .verify_blob_kzg_proof(&blob()?, &one(a[1])?.into(), &one(a[2])?.into())
                .map(|ok| ok.to_string()),
            "verify_blob_kzg_proof_batch" => kzg
                .verify_blob_kzg_proof_batch(
                    &list(a[0], Blob::new)?,
                    &list(a[1], Bytes48::new)?,
                    &list(a[2], Bytes48::new)?,
                )
                .map(|ok| ok.to_string()),
            _ => kzg
                .verify_cell_kzg_proof_batch(
                    &list(a[0], Bytes48::new)?,
                    &indices(a[1]),
                    &list(a[2], Cell::new)?,
                    &list(a[3], Bytes48::new)?,
                )
                .map(|ok| ok.to_string()),
        }
        .map_err(refusal)
    });
}
