//! The trait of all ways to encrypt, and the splitting of integers that they share.

use crate::ciphertext::{PortableDigit, fresh_log2_variance};
use crate::digit::{DigitType, split_int};
use crate::{Ciphertext, Int, KeyIdentity, Result};

/// A way to encrypt. A [`ClientKey`](crate::ClientKey) or a
/// [`PublicKey`](crate::PublicKey) makes fresh bits, and [`WithDigits`] and
/// [`WithSelectors`](crate::WithSelectors) make the other forms. On a set that is too
/// noisy to [expand](crate::Parameters::expands_fresh_bits) fresh bits, a key makes digits.
pub trait Encryptor {
    /// The key that the ciphertexts will belong to.
    fn identity(&self) -> &KeyIdentity;

    /// Encrypts integers of any widths.
    fn encrypt_ints(&self, values: &[Int]) -> Result<Vec<Ciphertext>>;
}

/// A key that encrypts bare digits, as results are. A program bootstraps each one that it
/// reads. The `with_digits` of a client key or a public key makes one.
pub struct WithDigits<'a, K>(pub(super) &'a K);

/// Hands all the digits of `values` to `encrypt` at once.
pub(super) fn encrypt_digits(
    key: &KeyIdentity,
    values: &[Int],
    encrypt: impl FnOnce(&[(DigitType, u8)]) -> Result<Vec<PortableDigit>>,
) -> Result<Vec<Ciphertext>> {
    let parameters = key.parameters();
    let digits = values.iter().flat_map(|value| split_int(value, parameters));
    let mut digits = encrypt(&digits.collect::<Vec<_>>())?.into_iter();
    let ciphertext = |value: &Int| {
        let count = value.width().div_ceil(parameters.digit_width());
        let own = digits.by_ref().take(count as usize).collect();
        Ciphertext::from_digits(key, value.width(), own, fresh_log2_variance(key), None)
    };
    Ok(values.iter().map(ciphertext).collect())
}
