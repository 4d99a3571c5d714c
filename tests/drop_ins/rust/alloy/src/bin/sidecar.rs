//! Builds and validates an EIP-7594 sidecar with alloy, and prints each blob and its proofs.

use alloy_eips::eip4844::builder::{SidecarBuilder, SimpleCoder};
use alloy_eips::eip4844::env_settings::EnvKzgSettings;

fn main() {
    let data: Vec<u8> = (0..200_000u32).map(|i| (i % 251) as u8).collect();
    let mut sidecar = SidecarBuilder::<SimpleCoder>::from_slice(&data)
        .build_7594()
        .unwrap();
    let hashes: Vec<_> = sidecar.versioned_hashes().collect();
    sidecar
        .validate(&hashes, EnvKzgSettings::Default.get())
        .unwrap();
    for (blob, proofs) in sidecar.blobs.iter().zip(sidecar.cell_proofs.chunks(128)) {
        println!(
            "{} {}",
            hex::encode(blob),
            proofs.iter().map(hex::encode).collect::<String>()
        );
    }
    sidecar.cell_proofs.swap(0, 1);
    sidecar
        .validate(&hashes, EnvKzgSettings::Default.get())
        .unwrap_err();
}
