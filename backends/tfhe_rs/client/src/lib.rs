//! All that a Scytale client needs: parameters, keys, encryption, signatures, and files
//! as bytes. It starts no thread, and asks the platform only for randomness, so that it
//! can run wherever a client does. `scytale-runtime` adds evaluation and files on disk.
//!
//! The names at the top level are for applications. The public modules hold what a
//! server shares with a client: how values become digits, and how digits are stored.

pub mod ciphertext;
pub mod digit;
pub mod file;
pub mod lwe;
pub mod public_array;
pub mod status;
pub mod wide;

mod bundle;
mod check;
mod compression;
mod encoding;
mod error;
mod int;
mod join;
mod keys;
mod parameters;
mod signature;
mod table;
mod typed;
mod types;
mod value;

pub use bundle::{Bundle, Interface, Part, Role};
pub use check::{Check, CheckKind, Location};
pub use ciphertext::Ciphertext;
pub use compression::Compressor;
pub use encoding::{Encoding, Enumeration, Grid};
pub use error::{Error, ErrorClass, FileError, Result};
pub use file::{Encode, FileBytes, FileKind};
pub use int::{Int, Predicate};
pub use keys::{
    ClientKey, Encryptor, KeyIdentity, PublicKey, ServerKey, WithDigits, WithSelectors,
};
pub use num_bigint::{BigInt, BigUint};
pub use parameters::{Gadget, ParameterError, Parameters};
pub use public_array::PublicArray;
pub use signature::{Outcome, Port, Prediction, Row, Scalar, Signature, Signedness, check_size};
pub use typed::{Bytes, Columns, EncryptedValue, F16, Fixed, Ported, Rows, Str};
pub use typed::{Clear, Decrypt, Encrypt, Encrypted, Integer, Signed, Unsigned};
pub use types::{Declaration, Record, Step, Type};
pub use value::{Date, Given, Json, Real, Value, parse_integer};
