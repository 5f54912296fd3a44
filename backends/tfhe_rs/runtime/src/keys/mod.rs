//! Wrappers of the client crate's keys, which add a back end to the server key.

mod client;
mod server;

pub use client::ClientKey;
pub use server::ServerKey;

pub(crate) use server::ReadyKey;
