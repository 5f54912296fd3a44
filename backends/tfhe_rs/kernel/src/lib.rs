//! Circuit bootstrapping and CMUX networks on `tfhe::core_crypto`.
//!
//! A [`ClientKey`] encrypts a few bits as a [`Digit`]. An [`Evaluator`], which
//! holds only the [`ServerKey`], turns a digit into one [`Selector`] a bit.
//! Selectors choose between and rotate [`Accumulator`]s, and a coefficient of
//! an accumulator is a digit again.
//!
//! ```
//! use std::sync::Arc;
//! use scytale_kernel::{Bootstrap, ClientKey, Evaluator, Parameters, phase};
//!
//! let json = std::fs::read_to_string("../../../params/default.json")?;
//! let client = ClientKey::generate(&Parameters::from_json(&json)?);
//! let mut evaluator = Evaluator::new(Arc::new(client.server_key()));
//!
//! let digit = client.encrypt(phase(1, 2));
//! let bits = &evaluator.bootstrap(&[Bootstrap { digit: &digit, width: 2, bits: &[0, 1] }])[0];
//! let table = |row: usize| phase([5, 6, 7, 0][row], 3);
//! let entry = evaluator.vertical_packing(&[&bits[0], &bits[1]], table);
//! assert_eq!(client.decrypt(&entry, 3), phase(6, 3));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The kernel works on phases, and knows nothing of programs, codes or noise
//! budgets. Its callers have checked those, so operands that don't fit one
//! another are a bug, and panic.

mod algorithms;
mod entities;
mod evaluator;
mod keys;
mod math;
mod parameters;
mod randomizer;

pub use entities::{Accumulator, Digit, Selector, StoredDigit, SwitchedDigit};
pub use evaluator::{Bootstrap, Evaluator};
pub use keys::{ClientKey, PublicKey, SeededList, SeededSelector, SeededServerKey, ServerKey};
pub use math::torus::phase;
pub use math::vector::InstructionSet;
pub use parameters::{Gadget, ParameterError, Parameters};
pub use randomizer::Randomizer;
