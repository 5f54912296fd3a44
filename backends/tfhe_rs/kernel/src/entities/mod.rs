//! Ciphertexts, and what can be done with them without a key.

mod accumulator;
mod digit;
mod gadget_matrix;
mod selector;
mod stored_digit;
mod switched_digit;

pub use accumulator::Accumulator;
pub use digit::Digit;
pub(crate) use gadget_matrix::{GadgetMatrices, GadgetMatrix, Pair, Shape};
pub use selector::Selector;
pub use stored_digit::StoredDigit;
pub use switched_digit::SwitchedDigit;
