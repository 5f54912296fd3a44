//! Runs programs from the Scytale compiler, encrypted or simulated.
//!
//! A program reaches the one executor in two ways: as a [`Program`] file, which
//! is interpreted, or as a Rust crate that calls the API in [`emitted`]. Either
//! way a [`ClientKey`] encrypts the arguments, an [`Evaluator`] computes on the
//! matching [`ServerKey`], and the client key decrypts the results.
//! Between machines, keys and [`Bundle`]s of ciphertexts travel as files: see
//! [`Persist`]. docs/runtime.md has an example, and explains the executor.

#[macro_use]
mod error;

pub mod audit;
pub mod backend;
pub mod digit;
pub mod emitted;
pub mod network;

mod array;
mod bundle;
mod check;
mod ciphertext;
mod executor;
mod file;
mod int;
mod join;
mod keys;
mod program;
mod status;
mod typed;

pub use array::Array;
pub use bundle::{Bundle, Interface, Part, Role};
pub use check::{Check, CheckKind, Location};
pub use ciphertext::Ciphertext;
pub use error::{Error, FileError, Result};
pub use executor::{Cluster, ClusterSize, Costs, Evaluator, ResultNoise, Statistics};
pub use file::{BatchReader, FileBytes, FileKind, Persist};
pub use int::{Int, Predicate};
pub use keys::{ClientKey, Encryptor, KeyIdentity, PublicKey, ServerKey, WithSelectors};
pub use num_bigint::{BigInt, BigUint};
pub use program::{Outcome, Port, Prediction, Program, Row, Scalar, Signature, Signedness};
pub use scytale_kernel::Parameters;
pub use typed::{Decrypt, Encrypt, Encrypted, Integer, Operand, Signed, Unsigned};

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/runtime.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/client-server.md")]
struct TwoSides;
