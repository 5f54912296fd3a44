//! Makes results small enough to download.

use std::collections::{HashMap, HashSet};
use std::iter::zip;
use std::sync::Arc;

use crate::ciphertext::PortableDigit;
use crate::lwe::{Digit, StoredDigit};
use crate::status::Status;
use crate::{Ciphertext, KeyIdentity, Result};

/// A server's key, which can put digits under one shared mask.
pub trait Compressor {
    /// The identity of its client key.
    fn identity(&self) -> &KeyIdentity;

    /// Up to N digits with one mask. Each gains noise within the set's transport variance.
    fn share_mask(&self, digits: &[Digit]) -> Result<Vec<StoredDigit>>;

    /// The same values in far less room, if they are stored together. They still
    /// decrypt, and are still valid arguments. Their noise bounds rise by a
    /// negligible amount, which the compiler has allowed for.
    fn compress(&self, ciphertexts: &[Ciphertext]) -> Result<Vec<Ciphertext>> {
        // A status may pass through any number of calls unchanged, and has room for
        // the noise of only one compression.
        let mut seen = HashSet::new();
        let statuses: Vec<_> = (ciphertexts.iter().flat_map(|each| &each.status))
            .filter(|status| !status.code.is_compressed() && seen.insert(Arc::as_ptr(status)))
            .collect();
        let codes = statuses.iter().map(|status| &status.code);
        let mut values =
            compress_together(self, &ciphertexts.iter().chain(codes).collect::<Vec<_>>())?;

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
}

fn compress_together(
    key: &(impl Compressor + ?Sized),
    ciphertexts: &[&Ciphertext],
) -> Result<Vec<Ciphertext>> {
    let parameters = key.identity().parameters();
    for ciphertext in ciphertexts {
        key.identity().check_owns(&ciphertext.key)?;
    }
    let digits: Vec<_> = ciphertexts.iter().flat_map(|each| &*each.digits).collect();
    let size = parameters.polynomial_size();
    let added = parameters.transport_variance();

    let mut packed = Vec::with_capacity(digits.len());
    for batch in digits.chunks(size) {
        let batch = batch.iter().map(|digit| digit.expand(parameters));
        packed.extend(key.share_mask(&batch.collect::<Result<Vec<_>>>()?)?);
    }
    let mut packed = packed.into_iter().map(PortableDigit::from);
    let compressed = |original: &Ciphertext| Ciphertext {
        digits: packed.by_ref().take(original.digits.len()).collect(),
        log2_variance: (original.log2_variance.exp2() + added).log2().min(0.0),
        ..original.clone()
    };
    Ok(ciphertexts.iter().copied().map(compressed).collect())
}
