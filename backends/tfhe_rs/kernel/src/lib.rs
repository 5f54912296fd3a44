//! Circuit bootstrapping and CMUX networks on `tfhe::core_crypto`.
//!
//! A [`ClientKey`] encrypts a few bits as a [`Digit`]. An [`Evaluator`], which
//! holds only the [`ServerKey`], turns a digit into one [`Selector`] a bit.
//! Selectors choose between and rotate [`Accumulator`]s, and a coefficient of
//! an accumulator is a digit again.
//!
//! ```
//! use std::sync::Arc;
//! use scytale_kernel::{Bootstrap, ClientKey, Encoding, Evaluator, Parameters};
//!
//! let json = std::fs::read_to_string("../../../params/default.json")?;
//! let client = ClientKey::generate(&Parameters::from_json(&json)?);
//! let mut evaluator = Evaluator::new(Arc::new(client.server_key()));
//!
//! let two_bits = Encoding::canonical(2);
//! let digit = client.encrypt(2, two_bits);
//! let bits = &evaluator.bootstrap(&[Bootstrap { digit: &digit, width: 2, bits: &[0, 1] }])[0];
//! let successor = evaluator.vertical_packing(&[&bits[0], &bits[1]], &[1, 2, 3, 0], two_bits);
//! assert_eq!(client.decrypt(&successor, two_bits), 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The kernel neither tracks noise nor reads programs. Its callers have checked
//! both, so operands that don't fit one another are a bug, and panic.

mod algorithms;
mod entities;
mod evaluator;
mod keys;
mod math;
mod parameters;

pub use entities::{
    Accumulator, Code, Digit, Encoding, EncodingError, Selector, SwitchedDigit, phase,
};
pub use evaluator::{Bootstrap, Counts, Evaluator};
pub use keys::{ClientKey, SeededServerKey, ServerKey};
pub use math::vector::InstructionSet;
pub use parameters::{Gadget, ParameterError, Parameters};
