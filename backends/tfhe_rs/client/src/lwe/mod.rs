//! Encryption of phases, which are points of the torus. It knows nothing of integers,
//! programs or files. A back end builds on it, and an application never needs it.

pub mod polynomial;
pub mod torus;

mod digit;
mod entropy;
mod fresh_digit;
mod generation;
mod masks;
mod public_key;
mod secret_key;
mod secret_multiplier;
mod seeded_list;
mod seeded_selector;
mod seeded_server_key;
mod stored_digit;
mod wide;

pub use crate::parameters::{ConversionPlan, ConversionPlans};
pub use digit::Digit;
pub use entropy::{Entropy, Generator, add_noise};
pub use fresh_digit::{FreshDigit, FreshMask};
pub use generation::as_keyswitch_key;
pub use masks::Masks;
pub use public_key::PublicKey;
pub use secret_key::SecretKey;
pub use seeded_list::{ListReader, SeededList};
pub use seeded_selector::SeededSelector;
pub use seeded_server_key::{SeededServerKey, trace_exponents};
pub use stored_digit::StoredDigit;
pub use wide::{WideLayout, WidePlan, window_phase};
