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
    use crate::{
        audit::{Auditor, CallNoise, SiteNoise},
        bundle::{BatchReader, Bundle, Interface, Part},
        check::Check,
        ciphertext::{Ciphertext, KeyIdentity},
        encoding::{Port, Type},
        errors::{CheckFailed, DamagedFile, Error, Internal, WrongKey},
        evaluator::Evaluator,
        files::{PartialFile, file_kind, read_program_file},
        keys::{ClientKey, PublicKey, ServerKey},
        parameters::Parameters,
        program::Program,
        public_array::PublicArray,
        serving::{Cores, check_security, credential, server_key_bytes, server_key_header},
    };
}
