//! Ciphertexts, and what can be done with them without a key.

mod accumulator;
mod gadget_matrix;
mod selector;
mod switched_digit;

pub use accumulator::Accumulator;
pub(crate) use gadget_matrix::{GadgetMatrices, GadgetMatrix, Pair, Shape};
pub use selector::Selector;
pub use switched_digit::SwitchedDigit;
