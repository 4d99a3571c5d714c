//! Stands in for `rust_eth_kzg`, with its names, types and errors. libfk20 does the work, on an
//! fk20d service or on this CPU, as the environment says. An outage is never an error.

mod blobs;
mod cells;
mod errors;
mod ffi;
mod refusals;

use std::sync::Arc;

pub use errors::Error;
use ffi::Settings;
pub use ffi::{counts, Counts};

/// Sizes, as the specification names them.
pub mod constants {
    pub const BYTES_PER_FIELD_ELEMENT: usize = 32;
    pub const BYTES_PER_COMMITMENT: usize = 48;
    pub const BYTES_PER_CELL: usize = 2048;
    pub const BYTES_PER_BLOB: usize = 131_072;
    pub const FIELD_ELEMENTS_PER_CELL: usize = 64;
    pub const FIELD_ELEMENTS_PER_BLOB: usize = 4096;
    pub const FIELD_ELEMENTS_PER_EXT_BLOB: usize = 8192;
    pub const EXPANSION_FACTOR: usize = 2;
    pub const CELLS_PER_EXT_BLOB: usize = 128;
    pub const NUM_PROOFS: usize = 128;
    pub const RECOMMENDED_PRECOMP_WIDTH: usize = 8;
}

pub type BlobRef<'a> = &'a [u8; constants::BYTES_PER_BLOB];
pub type Bytes48Ref<'a> = &'a [u8; 48];
pub type Cell = Box<[u8; constants::BYTES_PER_CELL]>;
pub type CellIndex = u64;
pub type CellRef<'a> = &'a [u8; constants::BYTES_PER_CELL];
pub type KZGCommitment = [u8; 48];
pub type KZGProof = [u8; 48];
pub type SerializedScalar = [u8; 32];

/// It is ignored: `FK20_TABLE_MIB` sizes the tables.
#[derive(Debug, Clone, Copy)]
pub enum UsePrecomp {
    Yes { width: usize },
    No,
}

/// The default is that of the Ethereum KZG ceremony.
#[derive(Debug)]
pub struct TrustedSetup(Arc<Settings>);

impl TrustedSetup {
    /// Reads the specification's JSON.
    ///
    /// # Panics
    ///
    /// If it is not a sound setup.
    pub fn from_json(json: &str) -> Self {
        // SAFETY: the length is the text's.
        Self::load(|out| unsafe { ffi::load_setup_text(out, json.as_ptr(), json.len()) })
    }

    /// The same as [`Self::from_json`], whose checks cost nothing for mainnet's setup.
    pub fn from_json_unchecked(json: &str) -> Self {
        Self::from_json(json)
    }

    fn load(load: impl FnOnce(&mut Settings) -> i32) -> Self {
        let mut settings = Settings::default();
        assert!(
            ffi::check(load(&mut settings)).is_ok(),
            "bad trusted setup: {}",
            ffi::cause()
        );
        Self(Arc::new(settings))
    }
}

impl Default for TrustedSetup {
    fn default() -> Self {
        // SAFETY: it only writes the settings.
        Self::load(|out| unsafe { ffi::load_mainnet_setup(out) })
    }
}

/// The KZG functions of the specification, under their names. Any thread may use it.
#[derive(Debug)]
pub struct DASContext {
    settings: Arc<Settings>,
}

impl DASContext {
    pub fn new(trusted_setup: &TrustedSetup, _: UsePrecomp) -> Self {
        Self {
            settings: Arc::clone(&trusted_setup.0),
        }
    }
}

impl Default for DASContext {
    fn default() -> Self {
        Self::new(&TrustedSetup::default(), UsePrecomp::No)
    }
}

fn pack<const N: usize>(values: &[&[u8; N]]) -> Vec<u8> {
    values
        .iter()
        .map(|value| value.as_slice())
        .collect::<Vec<_>>()
        .concat()
}
