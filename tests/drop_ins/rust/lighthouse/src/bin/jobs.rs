//! For tests/benchmark/peers.py: prints each job's median time in seconds, on whichever crate stands
//! for `rust_eth_kzg`.

use rust_eth_kzg::constants::RECOMMENDED_PRECOMP_WIDTH;
use rust_eth_kzg::{DASContext, Error, TrustedSetup, UsePrecomp};
use std::collections::hash_map::RandomState;
use std::hash::BuildHasher;
use std::ops::Range;
use std::time::{Duration, Instant};

const BLOBS: usize = 21;

fn report<T>(name: &str, job: impl Fn() -> Result<T, Error>) {
    let (began, mut times) = (Instant::now(), Vec::new());
    while times.len() < 5 || began.elapsed() < Duration::from_millis(500) {
        let start = Instant::now();
        job().unwrap();
        times.push(start.elapsed());
    }
    times.sort();
    println!("{name}\t{}", times[times.len() / 2].as_secs_f64());
}

fn random_blob() -> Box<[u8; 131072]> {
    let random = RandomState::new();
    let byte = |at: usize| (random.hash_one(at) % if at & 31 == 0 { 0x73 } else { 256 }) as u8;
    Box::new(std::array::from_fn(byte))
}

fn main() -> Result<(), Error> {
    let width = RECOMMENDED_PRECOMP_WIDTH;
    let kzg = DASContext::new(&TrustedSetup::default(), UsePrecomp::Yes { width });
    let (mut blob, mut rows) = (random_blob(), Vec::new());
    for _ in 0..BLOBS {
        blob = random_blob();
        let (cells, proofs) = kzg.compute_cells_and_kzg_proofs(&blob)?;
        rows.push((kzg.blob_to_kzg_commitment(&blob)?, cells, proofs));
    }
    let (commitment, cells, _) = &rows[BLOBS - 1];
    let z = std::array::from_fn(|at| blob[at]);
    let (opening, y) = kzg.compute_kzg_proof(&blob, z)?;
    let proof = kzg.compute_blob_kzg_proof(&blob, commitment)?;
    let verify = |count: usize, columns: Range<usize>| {
        let places = || {
            let each_row = |column| rows[..count].iter().map(move |row| (row, column));
            columns.clone().flat_map(each_row)
        };
        kzg.verify_cell_kzg_proof_batch(
            places().map(|(row, _)| &row.0).collect(),
            &places()
                .map(|(_, column)| column as u64)
                .collect::<Vec<_>>(),
            places().map(|(row, column)| &*row.1[column]).collect(),
            places().map(|(row, column)| &row.2[column]).collect(),
        )
    };

    report("Verifying an opening", || {
        kzg.verify_kzg_proof(commitment, z, y, &opening)
    });
    report("Verifying a blob", || {
        kzg.verify_blob_kzg_proof(&blob, commitment, &proof)
    });
    report("Verifying a column of 21", || verify(BLOBS, 77..78));
    report("Verifying a blob's 128 cells", || verify(1, 0..128));
    report("Verifying 128 columns of 21", || verify(BLOBS, 0..128));
    report("Cells alone", || kzg.compute_cells(&blob));
    report("A commitment", || kzg.blob_to_kzg_commitment(&blob));
    report("A blob proof", || {
        kzg.compute_blob_kzg_proof(&blob, commitment)
    });
    report("Cells and proofs", || {
        kzg.compute_cells_and_kzg_proofs(&blob)
    });
    report("Recovery", || {
        let half = cells.iter().skip(1).step_by(2).map(|cell| &**cell);
        kzg.recover_cells_and_kzg_proofs((1..128).step_by(2).collect(), half.collect())
    });
    Ok(())
}
