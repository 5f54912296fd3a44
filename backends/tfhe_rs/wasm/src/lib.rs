//! The client crate as a WebAssembly module. `clients/web/src/module.ts` is its only caller.
//!
//! Every operation takes some byte strings and gives one, and keeps no state: keys, signatures
//! and ciphertexts cross as their files, and all else as JSON. So no binding generator is needed.

mod operations;

#[cfg(target_arch = "wasm32")]
mod exports;

pub use operations::perform;
