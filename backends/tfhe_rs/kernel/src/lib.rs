//! Circuit bootstrapping and CMUX networks on `tfhe::core_crypto`.
//!
//! A [`SecretKey`] encrypts a few bits as a [`Digit`]. An [`Evaluator`], which
//! holds only the [`ServerKey`], turns a digit into one [`Selector`] a bit:
//! any digit by a bootstrap, and a [`FreshDigit`] by a far cheaper expansion.
//! Selectors choose between and rotate [`Accumulator`]s, and a coefficient of
//! an accumulator is a digit again.
//!
//! ```
//! use std::sync::Arc;
//! use scytale_kernel::{Bootstrap, SecretKey, Evaluator, Parameters, ServerKey, phase};
//!
//! let json = std::fs::read_to_string("../../../params/default.json")?;
//! let client = SecretKey::generate(&Parameters::from_json(&json)?);
//! let server = ServerKey::expand(&client.seeded_server_key());
//! let mut evaluator = Evaluator::new(Arc::new(server));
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
mod math;
mod measurement;
mod randomizer;
mod server_key;

pub use algorithms::wide::{Addend, RotatedDigit, Term, WideReader};
pub use entities::{Accumulator, Selector, SwitchedDigit};
pub use evaluator::{Bootstrap, Evaluator, Expansion};
pub use math::torus::phase;
pub use math::vector::InstructionSet;
pub use measurement::Measure;
pub use randomizer::Randomizer;
pub use scytale_client::lwe::{
    ConversionPlan, ConversionPlans, Digit, FreshDigit, FreshMask, SecretKey, SeededSelector,
    SeededServerKey, StoredDigit, WideLayout, WidePlan,
};
pub use scytale_client::{Gadget, ParameterError, Parameters};
pub use server_key::ServerKey;
