//! Encrypted integers, outside any run.

use std::fmt;
use std::sync::Arc;

use scytale_kernel::{Digit, SeededSelector, StoredDigit};

use crate::backend::Handle;
use crate::keys::needs_real_keys;
use crate::status::Status;
use crate::{KeyIdentity, Parameters, Result};

/// An encrypted integer whose width is known at run time. A clone is free.
#[derive(Clone)]
pub struct Ciphertext {
    pub(crate) key: KeyIdentity,
    pub(crate) width: u32,
    pub(crate) digits: Arc<[Carried]>,
    pub(crate) log2_variance: f64,
    /// All results of a call share one.
    pub(crate) status: Option<Arc<Status>>,
}

/// One canonical digit.
pub(crate) enum Carried {
    /// As a back end holds it.
    Ready(Handle),
    /// As a file holds it, with a selector for each of its bits or for none.
    Stored(StoredDigit, Vec<SeededSelector>),
}

impl Ciphertext {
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

    pub(crate) fn is_compressed(&self) -> bool {
        let is_packed = |digit| matches!(digit, &Carried::Stored(StoredDigit::Packed { .. }, _));
        self.digits.iter().all(is_packed)
    }

    pub(crate) fn without_selectors(&self) -> Self {
        Self {
            digits: self.digits.iter().map(Carried::without_selectors).collect(),
            ..self.clone()
        }
    }
}

impl fmt::Debug for Ciphertext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ciphertext({} bits)", self.width)
    }
}

impl Carried {
    /// The digit, to compute on.
    pub fn handle(&self, parameters: &Parameters) -> Handle {
        match self {
            Self::Ready(handle) => Arc::clone(handle),
            Self::Stored(digit, _) => Arc::new(digit.expand(parameters)),
        }
    }

    /// The digit, to store.
    pub fn stored(&self) -> Result<StoredDigit> {
        match self {
            Self::Ready(handle) => {
                let digit = handle.downcast_ref::<Digit>().ok_or_else(needs_real_keys)?;
                Ok(StoredDigit::Whole(digit.clone()))
            }
            Self::Stored(digit, _) => Ok(digit.clone()),
        }
    }

    pub fn without_selectors(&self) -> Self {
        match self {
            Self::Ready(handle) => Self::Ready(Arc::clone(handle)),
            Self::Stored(digit, _) => digit.clone().into(),
        }
    }

    pub fn selectors(&self) -> &[SeededSelector] {
        match self {
            Self::Ready(_) => &[],
            Self::Stored(_, selectors) => selectors,
        }
    }
}

impl From<StoredDigit> for Carried {
    fn from(digit: StoredDigit) -> Self {
        Self::Stored(digit, Vec::new())
    }
}
