//! The compact forms in which a digit is stored and sent.

use std::sync::Arc;

use super::torus::from_top_half;
use super::{Digit, Masks, polynomial};
use crate::Parameters;

/// A digit in a form that is small enough to send. Expanding it takes no key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StoredDigit {
    /// As it is computed on.
    Whole(Digit),
    /// From [`SecretKey::encrypt_seeded`](super::SecretKey::encrypt_seeded).
    Seeded {
        /// What the mask is drawn from.
        seed: u128,
        /// The body.
        body: u64,
    },
    /// From [`PublicKey::encrypt`](super::PublicKey::encrypt).
    Compact {
        /// One polynomial of kN coefficients, which up to kN digits share.
        mask: Arc<[u64]>,
        /// The digit's own mask is the shared one times X^`position`.
        position: usize,
        /// The body.
        body: u64,
    },
    /// From a server that compresses results.
    Packed {
        /// The top halves of the mask of an accumulator, which up to N digits share.
        mask: Arc<[u32]>,
        /// The coefficient that holds the digit.
        position: usize,
        /// The top half of that coefficient of the body.
        body: u32,
    },
}

impl StoredDigit {
    /// Whether its sizes are those of the set.
    pub fn fits(&self, parameters: &Parameters) -> bool {
        let len = parameters.mask_len();
        match self {
            Self::Whole(digit) => digit.mask().len() == len,
            Self::Seeded { .. } => true,
            Self::Compact { mask, position, .. } => {
                mask.len() == len && len.is_power_of_two() && *position < len
            }
            Self::Packed { mask, position, .. } => {
                mask.len() == len && *position < parameters.polynomial_size()
            }
        }
    }

    /// The digit to compute on. This adds no noise.
    ///
    /// # Panics
    /// Unless it [fits](Self::fits).
    pub fn expand(&self, parameters: &Parameters) -> Digit {
        assert!(self.fits(parameters), "a digit of another parameter set");
        let len = parameters.mask_len();
        let mut data = vec![0; len + 1];
        let own_mask = &mut data[..len];
        data[len] = match self {
            Self::Whole(digit) => return digit.clone(),
            Self::Seeded { seed, body } => {
                Masks::new(*seed).fill(own_mask);
                *body
            }
            Self::Compact {
                mask,
                position,
                body,
            } => {
                polynomial::rotate(own_mask, mask, len, -(*position as i32));
                *body
            }
            Self::Packed {
                mask,
                position,
                body,
            } => {
                let mask: Vec<u64> = mask.iter().map(from_top_half).collect();
                polynomial::reflect(own_mask, &mask, parameters.polynomial_size(), *position);
                from_top_half(body)
            }
        };
        Digit { data }
    }
}
