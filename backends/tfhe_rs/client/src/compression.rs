//! Makes results small enough to download.

use std::collections::{HashMap, HashSet};
use std::iter::zip;
use std::sync::Arc;

use crate::ciphertext::{PortableDigit, compressed_log2_variance};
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
    let size = parameters.polynomial_size();
    // A large result leaves its run compressed, and has room for that noise only once.
    let keeps_packed = fill_their_masks(ciphertexts, size);
    // Nothing refreshes a wide sum before it is taken apart, so the same holds of any.
    let is_kept = |each: &Ciphertext| each.is_compressed() && (keeps_packed || each.wide.is_some());
    let changed = ciphertexts.iter().filter(|each| !is_kept(each));
    let digits: Vec<_> = changed.flat_map(|each| &*each.digits).collect();

    let mut packed = Vec::with_capacity(digits.len());
    for batch in digits.chunks(size) {
        let batch = batch.iter().map(|digit| digit.expand(parameters));
        packed.extend(key.share_mask(&batch.collect::<Result<Vec<_>>>()?)?);
    }
    let mut packed = packed.into_iter().map(PortableDigit::from);
    let compressed = |original: &Ciphertext| match is_kept(original) {
        true => original.clone(),
        false => Ciphertext {
            digits: packed.by_ref().take(original.digits.len()).collect(),
            log2_variance: compressed_log2_variance(original.log2_variance, parameters),
            ..original.clone()
        },
    };
    Ok(ciphertexts.iter().copied().map(compressed).collect())
}

/// Whether the digits that are packed already use at least half of their masks' room.
fn fill_their_masks(ciphertexts: &[&Ciphertext], room: usize) -> bool {
    let digits = ciphertexts.iter().flat_map(|each| &*each.digits);
    let masks = digits.filter_map(PortableDigit::packed_mask);
    let uses: Vec<_> = masks.map(|mask| Arc::as_ptr(mask).addr()).collect();
    2 * uses.len() >= room * uses.iter().collect::<HashSet<_>>().len()
}
