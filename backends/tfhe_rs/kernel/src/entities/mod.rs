//! Ciphertexts, and what can be done with them without a key.

mod accumulator;
mod digit;
mod encoding;
mod gadget_matrix;
mod selector;
mod switched_digit;

pub use accumulator::Accumulator;
pub use digit::Digit;
pub use encoding::{Code, Encoding, EncodingError, phase};
pub(crate) use gadget_matrix::GadgetMatrix;
pub use selector::Selector;
pub use switched_digit::SwitchedDigit;
