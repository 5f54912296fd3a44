use std::ops::Deref;

use scytale_client::{self as client, Encode};

use crate::{
    Ciphertext, Encryptor, FileBytes, FileKind, Int, KeyIdentity, Parameters, Result, ServerKey,
};

/// The [client crate's secret key](client::ClientKey), whose server key is ready to
/// evaluate with. It has all the methods of that key.
pub struct ClientKey(client::ClientKey);

impl ClientKey {
    /// See [`client::ClientKey::generate`].
    pub fn generate(parameters: &Parameters) -> Result<Self> {
        client::ClientKey::generate(parameters).map(Self)
    }

    /// See [`client::ClientKey::generate_insecure`].
    pub fn generate_insecure(parameters: &Parameters) -> Result<Self> {
        client::ClientKey::generate_insecure(parameters).map(Self)
    }

    /// See [`client::ClientKey::insecure_from_seed`].
    pub fn insecure_from_seed(parameters: &Parameters, seed: u128) -> Self {
        Self(client::ClientKey::insecure_from_seed(parameters, seed))
    }

    /// See [`client::ClientKey::simulated`].
    pub fn simulated(parameters: &Parameters) -> Result<Self> {
        client::ClientKey::simulated(parameters).map(Self)
    }

    /// Generates a server key. This takes seconds, so keep it.
    pub fn server_key(&self) -> Result<ServerKey> {
        Ok(self.0.server_key().into())
    }
}

impl Deref for ClientKey {
    type Target = client::ClientKey;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Encryptor for ClientKey {
    fn identity(&self) -> &KeyIdentity {
        self.0.identity()
    }

    fn encrypt_ints(&self, values: &[Int]) -> Result<Vec<Ciphertext>> {
        self.0.encrypt_ints(values)
    }
}

impl Encode for ClientKey {
    const KIND: FileKind = FileKind::ClientKey;

    fn to_bytes(&self) -> Result<FileBytes> {
        self.0.to_bytes()
    }

    fn from_bytes(file: &[u8]) -> Result<Self> {
        client::ClientKey::from_bytes(file).map(Self)
    }
}
