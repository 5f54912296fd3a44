//! Runs programs from the Scytale compiler, encrypted or simulated.
//!
//! A program reaches the one executor in two ways: as a [`Program`] file, which
//! is interpreted, or as a Rust crate that calls the API in [`emitted`]. Either
//! way a [`ClientKey`] encrypts the arguments, an [`Evaluator`] computes on the
//! matching [`ServerKey`], and the client key decrypts the results.
//! Between machines, keys and [`Bundle`]s of ciphertexts travel as files: see
//! [`Persist`]. docs/internals/runtime.md has an example, and explains the executor.

pub mod audit;
pub mod backend;
pub mod emitted;
pub mod lookup;
pub mod network;
pub mod wide_sum;

mod array;
mod executor;
mod file;
mod keys;
mod operand;
mod prepared;
mod program;

pub use array::{Array, ArrayElement};
pub use executor::{Cluster, ClusterSize, Cores, Costs, Evaluator, ResultNoise, Statistics};
pub use file::{BatchReader, PartialFile, Persist, open_batch, peek_file, read_file};
pub use keys::{ClientKey, ServerKey};
pub use operand::Operand;
pub use prepared::{Prepared, Public};
pub use program::Program;
pub use scytale_client::file::Header;
pub use scytale_client::public_array::{PublicArray, check_public_size};
pub use scytale_client::{
    BigInt, BigUint, Bundle, Check, CheckKind, Ciphertext, Compressor, Declaration, Decrypt,
    Encrypt, Encrypted, Encryptor, Error, ErrorClass, FileBytes, FileError, FileKind, Given, Int,
    Integer, Interface, KeyIdentity, Location, Outcome, Parameters, Part, Port, Predicate,
    Prediction, PublicKey, Result, Role, Row, Scalar, Signature, Signed, Signedness, Step, Type,
    Unsigned, Value, WithDigits, WithSelectors, ciphertext, digit,
};
pub use scytale_client::{
    Bytes, Clear, Columns, Date, Encoding, EncryptedValue, Enumeration, F16, Fixed, Grid, Json,
    Ported, Real, Record, Rows, Str, enumeration, parse_integer, record,
};

use scytale_client::status;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/internals/runtime.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/guide/client-server.md")]
struct TwoSides;
