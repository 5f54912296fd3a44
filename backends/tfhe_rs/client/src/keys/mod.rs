//! The three keys. They belong to a parameter set, and to no program.

mod client;
mod credential;
mod encryptor;
mod identity;
mod public;
mod server;

pub use client::{ClientKey, WithSelectors};
pub use encryptor::{Encryptor, WithDigits};
pub use identity::KeyIdentity;
pub use public::PublicKey;
pub use server::ServerKey;
