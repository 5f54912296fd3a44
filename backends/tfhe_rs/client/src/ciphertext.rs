//! Encrypted integers, outside any run.

use std::fmt;
use std::sync::Arc;

use crate::lwe::{Digit, FreshDigit, FreshMask, SeededSelector, StoredDigit};
use crate::status::Status;
use crate::wide::WideForm;
use crate::{Error, KeyIdentity, Parameters, Result};

/// An encrypted integer whose width is known at run time. A clone is free.
#[derive(Clone)]
pub struct Ciphertext {
    pub(crate) key: KeyIdentity,
    pub(crate) width: u32,
    pub(crate) digits: Arc<[PortableDigit]>,
    pub(crate) log2_variance: f64,
    pub(crate) status: Option<Arc<Status>>,
    pub(crate) wide: Option<WideForm>,
}

/// A canonical digit in a form that belongs to no back end.
#[derive(Clone)]
pub enum PortableDigit {
    /// As a file holds it, with a selector for each of its bits or for none.
    Stored(StoredDigit, Vec<SeededSelector>),
    /// With its bits, which a server expands to selectors with no bootstrap.
    Fresh(FreshDigit),
    /// A simulation's phase, times 2^16.
    Simulated(u16),
    /// The same, where it stands for a fresh digit: then a number for its mask, and its
    /// position under that.
    SimulatedFresh(u16, u64, usize),
}

impl Ciphertext {
    /// An integer from its canonical digits, lowest first.
    pub fn from_digits(
        key: &KeyIdentity,
        width: u32,
        digits: Arc<[PortableDigit]>,
        log2_variance: f64,
        status: Option<Arc<Status>>,
    ) -> Self {
        Self {
            key: key.clone(),
            width,
            digits,
            log2_variance,
            status,
            wide: None,
        }
    }

    /// The same, where what it was given are the windows of a sum of this form.
    pub fn into_wide(self, form: WideForm) -> Self {
        let wide = Some(form);
        Self { wide, ..self }
    }

    /// Its form, if it is a wide sum. A program takes one apart as far as it reads it.
    pub fn wide_form(&self) -> Option<&WideForm> {
        self.wide.as_ref()
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The key that it is encrypted under.
    pub fn identity(&self) -> &KeyIdentity {
        &self.key
    }

    /// The log2 of a bound on the variance of each digit's noise, on the unit
    /// torus. A program that assumes less refreshes the digits first.
    pub fn log2_variance(&self) -> f64 {
        self.log2_variance
    }

    /// Whether it is in the form of fresh bits, which need no bootstrap.
    pub fn is_fresh(&self) -> bool {
        self.digits.iter().all(PortableDigit::is_fresh)
    }

    /// Whether it has a selector for every bit.
    pub fn has_selectors(&self) -> bool {
        self.digits
            .iter()
            .all(|digit| !digit.selectors().is_empty())
    }

    /// Whether it depends on a call with secret checks, so that decrypting it may fail.
    pub fn has_status(&self) -> bool {
        self.status.is_some()
    }

    /// Its status, which all results of a call share.
    pub fn status(&self) -> Option<&Arc<Status>> {
        self.status.as_ref()
    }

    /// Its canonical digits or, if it is wide, its windows. The lowest comes first.
    pub fn digits(&self) -> &Arc<[PortableDigit]> {
        &self.digits
    }

    /// The same value, without any selectors that were sent with it.
    pub fn without_selectors(&self) -> Self {
        Self {
            digits: self
                .digits
                .iter()
                .map(PortableDigit::without_selectors)
                .collect(),
            ..self.clone()
        }
    }

    pub(crate) fn is_compressed(&self) -> bool {
        self.digits
            .iter()
            .all(|digit| digit.packed_mask().is_some())
    }
}

impl fmt::Debug for Ciphertext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ciphertext({} bits)", self.width)
    }
}

impl PortableDigit {
    /// The digit with its whole mask. A simulated one is an error.
    pub fn expand(&self, parameters: &Parameters) -> Result<Digit> {
        match self {
            Self::Stored(digit, _) => Ok(digit.expand(parameters)),
            Self::Fresh(fresh) => Ok(fresh.digit(parameters)),
            Self::Simulated(_) | Self::SimulatedFresh(..) => Err(needs_real_keys()),
        }
    }

    /// The phase of a simulated digit. An encrypted one is an error.
    pub fn simulated_phase(&self) -> Result<u16> {
        match self {
            Self::Simulated(phase) | Self::SimulatedFresh(phase, ..) => Ok(*phase),
            Self::Stored(..) | Self::Fresh(_) => Err(Error::Argument(
                "a simulation cannot read an encrypted digit".into(),
            )),
        }
    }

    /// Whether it has its bits, or stands for a digit that has.
    pub fn is_fresh(&self) -> bool {
        matches!(self, Self::Fresh(_) | Self::SimulatedFresh(..))
    }

    /// The digit without any selectors that were sent with it.
    pub fn without_selectors(&self) -> Self {
        match self {
            Self::Stored(digit, _) => digit.clone().into(),
            _ => self.clone(),
        }
    }

    /// If it is a coefficient of an accumulator, a number for that one's mask, and which.
    pub fn place_under_mask(&self) -> Option<(u128, usize)> {
        match self {
            Self::Fresh(FreshDigit {
                mask: FreshMask::Seeded(seed),
                position,
                ..
            }) => Some((*seed, *position)),
            Self::Stored(StoredDigit::Packed { mask, position, .. }, _) => {
                Some((Arc::as_ptr(mask).addr() as u128, *position))
            }
            Self::SimulatedFresh(_, mask, position) => Some((u128::from(*mask), *position)),
            _ => None,
        }
    }

    pub(crate) fn packed_mask(&self) -> Option<&Arc<[u32]>> {
        match self {
            Self::Stored(StoredDigit::Packed { mask, .. }, _) => Some(mask),
            _ => None,
        }
    }

    /// One for each bit, lowest first, or none.
    pub fn selectors(&self) -> &[SeededSelector] {
        match self {
            Self::Stored(_, selectors) => selectors,
            _ => &[],
        }
    }
}

impl From<StoredDigit> for PortableDigit {
    fn from(digit: StoredDigit) -> Self {
        Self::Stored(digit, Vec::new())
    }
}

impl From<Digit> for PortableDigit {
    fn from(digit: Digit) -> Self {
        StoredDigit::Whole(digit).into()
    }
}

/// The bound on the noise of a digit that is straight from encryption.
pub(crate) fn fresh_log2_variance(key: &KeyIdentity) -> f64 {
    key.parameters().transport_variance().log2()
}

/// What compression makes of a bound on a digit's noise.
pub fn compressed_log2_variance(log2_variance: f64, parameters: &Parameters) -> f64 {
    let variance = log2_variance.exp2() + parameters.transport_variance();
    variance.log2().min(0.0)
}

/// The error for asking a simulation for what only real keys have.
pub fn needs_real_keys() -> Error {
    Error::Argument(
        "files, public keys, selectors and compression need a key from ClientKey::generate".into(),
    )
}
