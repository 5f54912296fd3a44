//! How a client shows a server that a stored key is its own.

use sha2::{Digest, Sha256};

use crate::{ClientKey, Result};

impl ClientKey {
    /// A secret for the server at `host`, in hexadecimal, under which it keeps the server key.
    ///
    /// It is a hash of this key, so it needs no file and tells nothing of the key. It differs
    /// for each host, so that one server cannot pose as the client at another.
    pub fn credential(&self, host: &str) -> Result<String> {
        let hash = Sha256::new()
            .chain_update(b"scytale credential 1")
            .chain_update(Sha256::digest(host.to_ascii_lowercase()))
            .chain_update(self.secret()?.secret_bits());
        Ok(format!("{:x}", hash.finalize()))
    }
}
