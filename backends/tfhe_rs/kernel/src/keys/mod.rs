//! Keys, and how they are made.

mod client_key;
mod entropy;
mod generation;
mod masks;
mod measurement;
mod public_key;
mod secret_multiplier;
mod seeded_list;
mod seeded_selector;
mod seeded_server_key;
mod server_key;

pub use client_key::ClientKey;
pub(crate) use entropy::{Entropy, Generator};
pub(crate) use masks::Masks;
pub use public_key::PublicKey;
pub use seeded_list::SeededList;
pub use seeded_selector::SeededSelector;
pub use seeded_server_key::SeededServerKey;
pub(crate) use server_key::AutomorphismKey;
pub use server_key::ServerKey;
