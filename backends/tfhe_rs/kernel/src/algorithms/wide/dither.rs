//! A gadget decomposition whose terms, and whose rounding error, have mean zero.
//!
//! This is the subgaussian decomposition of Genise, Micciancio and Polyakov, "Building an
//! efficient lattice gadget toolkit" (2019), for a modulus that is a power of the base.

use scytale_client::lwe::{Entropy, Masks};

use crate::Gadget;

/// How many words are drawn at once.
const BATCH: usize = 512;

/// Secret random words, one for each decomposition.
pub(super) struct Dither {
    stream: Masks,
    words: Box<[u64; BATCH]>,
    unused: usize,
}

impl Dither {
    pub fn new(entropy: &Entropy) -> Self {
        Self {
            stream: Masks::new(entropy.draw().0),
            words: Box::new([0; BATCH]),
            unused: 0,
        }
    }

    /// The terms of `phase`, lowest first. Each lies strictly between −B and B.
    #[inline(always)]
    pub fn decompose(&mut self, phase: u64, gadget: Gadget) -> impl Iterator<Item = i64> + use<> {
        if self.unused == 0 {
            self.stream.fill(&mut self.words[..]);
            self.unused = BATCH;
        }
        self.unused -= 1;
        decompose(phase, gadget, self.words[self.unused])
    }
}

/// The low bits of `random` round, and each level has its own of the others.
#[inline(always)]
fn decompose(phase: u64, gadget: Gadget, random: u64) -> impl Iterator<Item = i64> {
    let (dropped, base) = (u64::BITS - gadget.bits(), 1 << gadget.base_log);
    let mut rest = phase.wrapping_add(random & ((1 << dropped) - 1)) >> dropped;
    let mut random = random >> dropped;
    (0..gadget.levels).map(move |_| {
        let term = rest & (base - 1);
        let carry = u64::from(random & (base - 1) < term);
        (rest, random) = ((rest >> gadget.base_log) + carry, random >> gadget.base_log);
        term as i64 - (carry * base) as i64
    })
}

#[cfg(test)]
mod tests {
    use std::iter::zip;

    use super::*;

    #[test]
    fn terms_and_rounding_errors_have_mean_zero() {
        let gadget = Gadget {
            levels: 2,
            base_log: 3,
        };
        // Two bits of each phase are below the gadget, so eight random bits matter.
        for phase in (0..256u64).map(|numerator| numerator << 56) {
            let (mut sums, mut errors) = ([0; 2], 0i128);
            for random in (0..256u64).map(|bits| bits << 56) {
                let mut rebuilt = 0u64;
                let terms = zip(decompose(phase, gadget, random), gadget.weights());
                for (sum, (term, weight)) in zip(&mut sums, terms) {
                    assert!(term.abs() < 8);
                    *sum += term;
                    rebuilt = rebuilt.wrapping_add(weight.wrapping_mul(term as u64));
                }
                let error = rebuilt.wrapping_sub(phase) as i64;
                assert!(error.abs() < 1 << 58);
                errors += i128::from(error);
            }
            assert_eq!((sums, errors), ([0; 2], 0), "{phase:#x}");
        }
    }
}
