//! The functions of fk20.h, under the names that the c-kzg crate does not define too.

use std::ffi::{c_char, c_int, CStr};

use blst as _; // For its C functions.

/// `KZGSettings`.
#[repr(C)]
#[derive(Debug, Default)]
pub struct Settings([usize; 10]);

/// Who has answered this process's calls.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// The service.
    pub service: u64,
    /// The CPU, as configured.
    pub local: u64,
    /// The CPU, because the service could not.
    pub fallback: u64,
    /// How often the work has left the service.
    pub outages: u64,
}

/// `Fk20Refusal`.
#[repr(C)]
#[derive(Default)]
pub struct Refusal {
    pub fault: u32,
    pub argument: u32,
    pub index: u64,
    pub element: u64,
}

type In = *const u8;
type Out = *mut u8;

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        extern "C" {
            $(
                #[link_name = concat!("fk20_", stringify!($name))]
                pub fn $name($(_: $argument),*) $(-> $result)?;
            )*
        }
    };
}

functions! {
    load_mainnet_setup(&mut Settings) -> c_int;
    load_setup_text(&mut Settings, In, usize) -> c_int;
    last_error() -> *const c_char;
    last_refusal(&mut Refusal);
    get_counts(&mut Counts);
    free_trusted_setup(&mut Settings);
    blob_to_kzg_commitment(Out, In, &Settings) -> c_int;
    compute_kzg_proof(Out, Out, In, In, &Settings) -> c_int;
    compute_blob_kzg_proof(Out, In, In, &Settings) -> c_int;
    compute_cells_and_kzg_proofs(Out, Out, In, &Settings) -> c_int;
    recover_cells_and_kzg_proofs(Out, Out, *const u64, In, u64, &Settings) -> c_int;
    verify_kzg_proof(&mut bool, In, In, In, In, &Settings) -> c_int;
    verify_blob_kzg_proof_batch(&mut bool, In, In, In, u64, &Settings) -> c_int;
    verify_cell_kzg_proof_batch(&mut bool, In, *const u64, In, In, u64, &Settings) -> c_int;
}

/// Why libfk20 refused the input, if it did.
///
/// # Panics
///
/// If this machine cannot compute. Callers would take an error for a peer's fault.
pub fn check(code: c_int) -> Result<(), Refusal> {
    if code == 0 {
        return Ok(());
    }
    assert!(code == 1, "libfk20 failed: {}", cause());
    let mut refusal = Refusal::default();
    // SAFETY: it only writes the refusal.
    unsafe { last_refusal(&mut refusal) };
    Err(refusal)
}

pub fn cause() -> String {
    // SAFETY: the text lasts until this thread's next call.
    unsafe { CStr::from_ptr(last_error()) }
        .to_string_lossy()
        .into_owned()
}

/// This is not `rust_eth_kzg`'s.
pub fn counts() -> Counts {
    let mut counts = Counts::default();
    // SAFETY: it only writes the counts.
    unsafe { get_counts(&mut counts) };
    counts
}

impl Drop for Settings {
    fn drop(&mut self) {
        // SAFETY: settings are zero, or loaded.
        unsafe { free_trusted_setup(self) }
    }
}
