//! The Python module `scytale._runtime`. `python/scytale/_runtime.pyi` documents it.

mod audit;
mod bundle;
mod check;
mod ciphertext;
mod cluster;
mod encoding;
mod errors;
mod evaluator;
mod files;
mod keys;
mod monitor;
mod parameters;
mod program;
mod public_array;
mod rows;
mod serving;
mod values;

use pyo3::prelude::*;

#[pymodule]
mod _runtime {
    #[pymodule_export]
    use crate::audit::{Auditor, CallNoise, SiteNoise};
    #[pymodule_export]
    use crate::bundle::{BatchReader, Bundle, Interface, Part};
    #[pymodule_export]
    use crate::check::Check;
    #[pymodule_export]
    use crate::ciphertext::{Ciphertext, KeyIdentity};
    #[pymodule_export]
    use crate::encoding::{Port, Type};
    #[pymodule_export]
    use crate::errors::{CheckFailed, DamagedFile, Error, Internal, WrongKey};
    #[pymodule_export]
    use crate::evaluator::Evaluator;
    #[pymodule_export]
    use crate::files::{PartialFile, file_kind, read_program_file};
    #[pymodule_export]
    use crate::keys::{ClientKey, PublicKey, ServerKey};
    #[pymodule_export]
    use crate::parameters::Parameters;
    #[pymodule_export]
    use crate::program::Program;
    #[pymodule_export]
    use crate::public_array::PublicArray;
    #[pymodule_export]
    use crate::serving::{Cores, check_security, credential, server_key_bytes, server_key_header};
}
