use std::collections::{HashMap, HashSet};
use std::iter::zip;
use std::sync::{Arc, OnceLock};

use scytale_kernel::{self as kernel, SeededServerKey};

use super::needs_real_keys;
use crate::backend::{AnyBackend, CpuBackend};
use crate::ciphertext::Carried;
use crate::status::Status;
use crate::{Ciphertext, KeyIdentity, Parameters, Result};

/// All that evaluation needs. It cannot decrypt, and a clone is free.
#[derive(Clone)]
pub struct ServerKey {
    identity: KeyIdentity,
    material: Material,
}

#[derive(Clone)]
enum Material {
    Kernel(Arc<KernelKey>),
    Other(Arc<dyn AnyBackend>),
}

/// A key as it is stored. It is expanded once, when it is first computed with.
pub(crate) struct KernelKey {
    pub seeded: SeededServerKey,
    expanded: OnceLock<Arc<kernel::ServerKey>>,
}

impl KernelKey {
    fn expanded(&self) -> &Arc<kernel::ServerKey> {
        self.expanded.get_or_init(|| Arc::new(self.seeded.expand()))
    }
}

/// The part of a server key that an evaluator keeps.
pub(crate) struct ReadyKey {
    pub identity: KeyIdentity,
    pub backend: Arc<dyn AnyBackend>,
    /// Set if the ciphertexts are the kernel's, which alone can be re-randomized.
    pub kernel: Option<Arc<kernel::ServerKey>>,
}

impl ReadyKey {
    pub fn parameters(&self) -> &Parameters {
        self.identity.parameters()
    }
}

impl ServerKey {
    pub(crate) fn from_kernel(identity: KeyIdentity, seeded: SeededServerKey) -> Self {
        let expanded = OnceLock::new();
        let material = Material::Kernel(Arc::new(KernelKey { seeded, expanded }));
        Self { identity, material }
    }

    pub(crate) fn from_backend(identity: KeyIdentity, backend: Arc<dyn AnyBackend>) -> Self {
        Self {
            identity,
            material: Material::Other(backend),
        }
    }

    pub(crate) fn kernel_key(&self) -> Result<&KernelKey> {
        match &self.material {
            Material::Kernel(key) => Ok(key),
            Material::Other(_) => Err(needs_real_keys()),
        }
    }

    pub(crate) fn ready(&self) -> ReadyKey {
        ReadyKey {
            identity: self.identity.clone(),
            backend: match &self.material {
                Material::Kernel(key) => Arc::new(CpuBackend(Arc::clone(key.expanded()))),
                Material::Other(backend) => Arc::clone(backend),
            },
            kernel: self.kernel_key().ok().map(|key| Arc::clone(key.expanded())),
        }
    }

    /// The identity of its client key.
    pub fn identity(&self) -> &KeyIdentity {
        &self.identity
    }

    /// The key's parameter set.
    pub fn parameters(&self) -> &Parameters {
        self.identity.parameters()
    }

    /// The same values in far less room, if they are stored together. They still
    /// decrypt, and are still valid arguments. Their noise bounds rise by a
    /// negligible amount, which the compiler has allowed for.
    pub fn compress(&self, ciphertexts: &[Ciphertext]) -> Result<Vec<Ciphertext>> {
        // A status may pass through any number of calls unchanged, and has room for
        // the noise of only one compression.
        let mut seen = HashSet::new();
        let statuses: Vec<_> = (ciphertexts.iter().flat_map(|each| &each.status))
            .filter(|status| !status.code.is_compressed() && seen.insert(Arc::as_ptr(status)))
            .collect();
        let codes = statuses.iter().map(|status| &status.code);
        let mut values =
            self.pack_together(&ciphertexts.iter().chain(codes).collect::<Vec<_>>())?;

        let codes = values.split_off(ciphertexts.len());
        let replacement = |(old, code): (&Arc<Status>, _)| {
            let new = Status {
                code,
                ..(**old).clone()
            };
            (Arc::as_ptr(old), Arc::new(new))
        };
        let replacements: HashMap<_, _> = zip(statuses, codes).map(replacement).collect();
        for status in values.iter_mut().flat_map(|each| &mut each.status) {
            if let Some(new) = replacements.get(&Arc::as_ptr(status)) {
                *status = Arc::clone(new);
            }
        }
        Ok(values)
    }

    fn pack_together(&self, ciphertexts: &[&Ciphertext]) -> Result<Vec<Ciphertext>> {
        let parameters = self.parameters();
        for ciphertext in ciphertexts {
            self.identity.check_owns(&ciphertext.key)?;
        }
        let digits: Vec<_> = ciphertexts.iter().flat_map(|each| &*each.digits).collect();
        let size = parameters.polynomial_size();
        let added = parameters.transport_variance();

        let key = self.kernel_key()?.expanded();
        let mut packed = Vec::with_capacity(digits.len());
        for batch in digits.chunks(size) {
            let batch = batch
                .iter()
                .map(|digit| Ok(digit.stored()?.expand(parameters)));
            packed.extend(key.pack(&batch.collect::<Result<Vec<_>>>()?));
        }
        let mut packed = packed.into_iter().map(Carried::from);
        let compressed = |original: &Ciphertext| Ciphertext {
            digits: packed.by_ref().take(original.digits.len()).collect(),
            log2_variance: (original.log2_variance.exp2() + added).log2().min(0.0),
            ..original.clone()
        };
        Ok(ciphertexts.iter().copied().map(compressed).collect())
    }
}
