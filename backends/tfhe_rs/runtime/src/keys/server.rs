//! A server key, with its expansion and its choice of back end.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use scytale_client::lwe::{Digit, StoredDigit};
use scytale_client::{self as client, Compressor, Encode};
use scytale_kernel as kernel;

use crate::backend::{Backend, ClearBackend, CpuBackend};
use crate::{Ciphertext, FileBytes, FileKind, KeyIdentity, Parameters, Result};

/// The [key that a client sends](client::ServerKey), and the back end that computes on
/// it. It cannot decrypt, and a clone is free.
#[derive(Clone)]
pub struct ServerKey {
    stored: Arc<client::ServerKey>,
    /// Made when it is first needed. Compression and re-randomizing use it on any back end.
    expanded: Arc<OnceLock<Arc<kernel::ServerKey>>>,
    backend: Option<Arc<dyn Backend>>,
}

/// The part of a server key that an evaluator keeps.
pub(crate) struct ReadyKey {
    pub identity: KeyIdentity,
    pub backend: Arc<dyn Backend>,
    /// What ciphertexts are re-randomized with. A simulation has none.
    pub kernel: Option<Arc<kernel::ServerKey>>,
}

impl ReadyKey {
    pub fn parameters(&self) -> &Parameters {
        self.identity.parameters()
    }
}

impl ServerKey {
    /// The same key on another back end, which has loaded [`client::ServerKey::seeded`].
    /// The default is the CPU, or the clear back end for a simulation's key.
    pub fn with_backend(&self, backend: impl Backend) -> Self {
        Self {
            backend: Some(Arc::new(backend)),
            ..self.clone()
        }
    }

    /// The inverse of [`client::ServerKey::pack`].
    pub fn unpack(message: &[u8]) -> Result<Self> {
        client::ServerKey::unpack(message).map(Self::from)
    }

    /// The key's parameter set.
    pub fn parameters(&self) -> &Parameters {
        self.stored.identity().parameters()
    }

    /// See [`Compressor::compress`].
    pub fn compress(&self, ciphertexts: &[Ciphertext]) -> Result<Vec<Ciphertext>> {
        Compressor::compress(self, ciphertexts)
    }

    pub(crate) fn expanded(&self) -> Result<&Arc<kernel::ServerKey>> {
        let seeded = self.stored.seeded()?;
        Ok((self.expanded).get_or_init(|| Arc::new(kernel::ServerKey::expand(seeded))))
    }

    pub(crate) fn ready(&self) -> ReadyKey {
        let kernel = self.expanded().ok().cloned();
        let backend: Arc<dyn Backend> = match (&self.backend, &kernel) {
            (Some(chosen), _) => Arc::clone(chosen),
            (None, Some(key)) => Arc::new(CpuBackend {
                key: Arc::clone(key),
                observer: None,
            }),
            (None, None) => Arc::new(ClearBackend::new(self.parameters())),
        };
        ReadyKey {
            identity: self.stored.identity().clone(),
            backend,
            kernel,
        }
    }
}

impl From<client::ServerKey> for ServerKey {
    fn from(stored: client::ServerKey) -> Self {
        Self {
            stored: Arc::new(stored),
            expanded: Arc::default(),
            backend: None,
        }
    }
}

impl Deref for ServerKey {
    type Target = client::ServerKey;

    fn deref(&self) -> &Self::Target {
        &self.stored
    }
}

impl Compressor for ServerKey {
    fn identity(&self) -> &KeyIdentity {
        self.stored.identity()
    }

    fn share_mask(&self, digits: &[Digit]) -> Result<Vec<StoredDigit>> {
        Ok(self.expanded()?.pack(digits))
    }
}

impl Encode for ServerKey {
    const KIND: FileKind = FileKind::ServerKey;

    fn to_bytes(&self) -> Result<FileBytes> {
        self.stored.to_bytes()
    }

    fn from_bytes(file: &[u8]) -> Result<Self> {
        client::ServerKey::from_bytes(file).map(Self::from)
    }
}
