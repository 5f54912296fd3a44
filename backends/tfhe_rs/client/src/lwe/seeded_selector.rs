//! Selectors that the key's owner encrypts, so that a server need not bootstrap.

use super::SecretKey;
use super::seeded_list::{ListReader, ListWriter, SeededList};
use crate::Parameters;

/// A fresh selector with a seed in place of its masks.
///
/// Each row has the noise of one encryption. A bootstrap's rows sum thousands of
/// those, so this can stand in for a bootstrap's selector anywhere.
#[derive(Clone)]
pub struct SeededSelector(SeededList);

impl SecretKey {
    /// A fresh selector of `bit`.
    pub fn encrypt_selector(&self, bit: bool) -> SeededSelector {
        let mut list = ListWriter::new(self, ciphertext_count(self.parameters()));
        list.push_selector(self, self.parameters().selector(), bit.into());
        SeededSelector(list.finish())
    }
}

impl SeededSelector {
    /// The inverse of [`Self::as_list`], if `list` has the set's length.
    pub fn from_list(parameters: &Parameters, list: SeededList) -> Option<Self> {
        let len = ciphertext_count(parameters) * parameters.polynomial_size();
        (list.bodies.len() == len).then_some(Self(list))
    }

    /// Its rows, level by level.
    pub fn as_list(&self) -> &SeededList {
        &self.0
    }

    /// Its rows with their masks, end to end.
    pub fn rows(&self, parameters: &Parameters) -> Vec<u64> {
        ListReader::new(&self.0, parameters).read_all()
    }
}

fn ciphertext_count(parameters: &Parameters) -> usize {
    parameters.selector().levels * (parameters.glwe_dimension() + 1)
}
