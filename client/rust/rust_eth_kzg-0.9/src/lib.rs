//! Stands in for `rust_eth_kzg` 0.9, whose interface is that of 0.10.

pub use newest::*;
