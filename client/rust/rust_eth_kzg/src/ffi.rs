//! The functions of fk20.h.
//!
//! The library is opened and not linked: a crate cannot give its dependents a search path, and
//! their copy of the c-kzg crate defines the same symbols.

use std::ffi::{c_char, c_int, CStr};
use std::sync::LazyLock;

/// `KZGSettings`.
#[repr(C)]
#[derive(Debug, Default)]
pub struct Settings([usize; 10]);

type In = *const u8;
type Out = *mut u8;

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Functions {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        fn open() -> Result<Functions, libloading::Error> {
            // SAFETY: the types are those of fk20.h, and the library is never closed.
            unsafe {
                let library = Box::leak(Box::new(libloading::Library::new(env!("LIBFK20"))?));
                Ok(Functions { $($name: *library.get(stringify!($name).as_bytes())?,)* })
            }
        }
    };
}

functions! {
    fk20_load_mainnet_setup(&mut Settings) -> c_int;
    fk20_load_setup_text(&mut Settings, In, usize) -> c_int;
    fk20_last_error() -> *const c_char;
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

pub static FK20: LazyLock<Functions> =
    LazyLock::new(|| open().unwrap_or_else(|error| panic!("cannot open libfk20: {error}")));

/// Whether libfk20 took the input.
///
/// # Panics
///
/// If this machine cannot compute. Callers would take an error for a peer's fault.
pub fn accepted(code: c_int) -> bool {
    assert!(code == 0 || code == 1, "libfk20 failed: {}", last_error());
    code == 0
}

pub fn last_error() -> String {
    // SAFETY: the text lasts until this thread's next call.
    unsafe { CStr::from_ptr((FK20.fk20_last_error)()) }
        .to_string_lossy()
        .into_owned()
}

impl Drop for Settings {
    fn drop(&mut self) {
        // SAFETY: settings are zero, or loaded.
        unsafe { (FK20.free_trusted_setup)(self) }
    }
}
