//! Keys, and how they are made.

mod client_key;
mod entropy;
mod generation;
mod measurement;
mod secret_multiplier;
mod seeded_list;
mod seeded_server_key;
mod server_key;

pub use client_key::ClientKey;
pub use seeded_server_key::SeededServerKey;
pub(crate) use server_key::AutomorphismKey;
pub use server_key::ServerKey;
