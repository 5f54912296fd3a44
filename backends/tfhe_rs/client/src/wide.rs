//! A sum that is held as a few windows, in place of its digits.

use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use crate::ciphertext::PortableDigit;
use crate::lwe::{SecretKey, WideLayout};
use crate::{Int, Result};

/// How the windows of a wide ciphertext make its value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WideForm {
    /// Which bits of the sum each window holds.
    pub layout: WideLayout,
    /// Whether a wider integer gets the sum's sign.
    pub is_signed: bool,
}

/// A simulation has no windows. It holds a sum in so many pieces of 16 bits, lowest first.
pub(crate) const SIMULATED_PIECES: usize = (u128::BITS / u16::BITS) as usize;

impl WideForm {
    /// The integer of `width` bits that the low bits of `sum` stand for.
    pub fn extend(&self, sum: u128, width: u32) -> Int {
        let sum = Int::from_signed(self.layout.width(), BigInt::from(sum));
        match self.is_signed {
            true => sum.extsi(width),
            false => sum.extui(width),
        }
    }

    /// The sum that these windows hold. A simulation has no key.
    pub(crate) fn decrypt(
        &self,
        windows: &[PortableDigit],
        key: Option<&SecretKey>,
    ) -> Result<u128> {
        let Some(key) = key else {
            return simulated_sum(windows);
        };
        let windows = windows.iter().map(|each| each.expand(key.parameters()));
        Ok(key.decrypt_wide(&self.layout, &windows.collect::<Result<Vec<_>>>()?))
    }
}

/// What a simulation holds in place of the windows of `sum`.
pub fn simulated_windows(sum: u128) -> Vec<PortableDigit> {
    let piece = |at| PortableDigit::Simulated((sum >> (at * u16::BITS as usize)) as u16);
    (0..SIMULATED_PIECES).map(piece).collect()
}

/// The inverse of [`simulated_windows`].
pub fn simulated_sum(windows: &[PortableDigit]) -> Result<u128> {
    (windows.iter().rev()).try_fold(0, |sum: u128, piece| {
        Ok(sum << u16::BITS | u128::from(piece.simulated_phase()?))
    })
}
