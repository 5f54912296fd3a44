//! The client and server keys, where one process may also evaluate.

mod client;
mod server;

pub use client::ClientKey;
pub use server::ServerKey;

pub(crate) use server::ReadyKey;
