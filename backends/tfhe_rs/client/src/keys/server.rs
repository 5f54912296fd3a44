use crate::ciphertext::needs_real_keys;
use crate::lwe::SeededServerKey;
use crate::{KeyIdentity, Result};

/// The key that a client sends to a server. It cannot decrypt.
pub struct ServerKey {
    pub(crate) identity: KeyIdentity,
    /// A simulation has none.
    pub(crate) seeded: Option<SeededServerKey>,
}

impl ServerKey {
    /// The identity of its client key.
    pub fn identity(&self) -> &KeyIdentity {
        &self.identity
    }

    /// What a back end loads. A simulation's key is an error.
    pub fn seeded(&self) -> Result<&SeededServerKey> {
        self.seeded.as_ref().ok_or_else(needs_real_keys)
    }
}
