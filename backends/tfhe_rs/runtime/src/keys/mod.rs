//! The three keys. They belong to a parameter set, and to no program.

mod client;
mod encryptor;
mod identity;
mod public;
mod server;

pub use client::{ClientKey, WithSelectors};
pub use encryptor::Encryptor;
pub use identity::KeyIdentity;
pub use public::PublicKey;
pub use server::ServerKey;

pub(crate) use encryptor::split_int;
pub(crate) use server::ReadyKey;

/// The error for asking a simulation, say, for what only real keys have.
pub(crate) fn needs_real_keys() -> crate::Error {
    crate::Error::Backend(
        "files, public keys, selectors and compression need a key from ClientKey::generate".into(),
    )
}
