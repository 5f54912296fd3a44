//! The clear back end: the same tasks on exact phases, with no keys or noise.
//!
//! A phase has 16 bits here, of which a digit uses at most the top 8. Garbage
//! has low bits set, so a circuit that depends on garbage, or on a wrong scale,
//! is caught where a digit is rounded: at a bootstrap or a decryption.

mod packed;

use std::num::Wrapping;
use std::rc::Rc;

use super::table::table_cost;
use super::{
    Accumulators, Backend, Bootstrap, Choice, Extracted, PackedWorkerOf, Worker, walk_network,
};
use crate::ciphertext::PortableDigit;
use crate::digit::Phase;
use crate::network::{Network, Table};
use crate::{Parameters, Result};

/// A phase times 2^16.
type Torus = Wrapping<u16>;

/// The back end of a simulation.
#[derive(Clone, Copy, Debug)]
pub struct ClearBackend {
    polynomial_size: usize,
}

impl ClearBackend {
    /// A simulation of this parameter set.
    pub fn new(parameters: &Parameters) -> Self {
        Self {
            polynomial_size: parameters.polynomial_size(),
        }
    }
}

impl Backend for ClearBackend {
    type Digit = Torus;
    type Selector = bool;
    type Rotation = Phase;

    fn import(&self, digit: &PortableDigit) -> Result<Torus> {
        digit.simulated_phase().map(Wrapping)
    }

    fn export(&self, digit: &Torus) -> PortableDigit {
        PortableDigit::Simulated(digit.0)
    }

    fn export_rotation(&self, phase: &Phase) -> Result<Vec<u64>> {
        Ok(vec![phase.to_torus()])
    }

    fn import_rotation(&self, words: Vec<u64>) -> Option<Phase> {
        let [torus] = words.try_into().ok()?;
        Some(Phase::round(torus, u8::BITS as u8))
    }

    /// As on the CPU, so that a simulation schedules as an encrypted run does.
    fn max_batch(&self) -> usize {
        scytale_kernel::Evaluator::MAX_BATCH
    }

    /// A task takes less time than handing it to another thread.
    fn default_threads(&self) -> usize {
        1
    }

    fn worker(&self) -> impl Worker<Digit = Torus, Selector = bool, Rotation = Phase> {
        ClearWorker {
            polynomial_size: self.polynomial_size,
            garbage_seed: 0,
        }
    }
}

struct ClearWorker {
    polynomial_size: usize,
    garbage_seed: u32,
}

impl Worker for ClearWorker {
    type Digit = Torus;
    type Selector = bool;
    type Rotation = Phase;

    fn blind_rotate(&mut self, batch: &[Bootstrap<'_, Torus>]) -> Result<Vec<Phase>> {
        let round = |job: &Bootstrap<'_, Torus>| {
            Phase::from_simulated(job.digit.0, job.width, "bootstrapped")
        };
        batch.iter().map(round).collect()
    }

    fn convert(&mut self, phase: &Phase, width: u8, bits: &[u8]) -> Result<Vec<bool>> {
        let (code, top) = (phase.numerator(width), width - 1);
        let bit = |position: u8| code >> position & 1 == 1;
        let read = |&position: &u8| bit(position) ^ (position != top && bit(top));
        Ok(bits.iter().map(read).collect())
    }

    fn expand(&mut self, digit: &PortableDigit, width: u8, bits: &[u8]) -> Result<Vec<bool>> {
        let phase = Phase::from_simulated(digit.simulated_phase()?, width, "fresh")?;
        self.convert(&phase, width, bits)
    }

    fn linear(&mut self, terms: &[(i32, &Torus)], constant: Phase) -> Result<Torus> {
        let terms = terms.iter().map(|&(w, digit)| Wrapping(w as u16) * digit);
        Ok(terms.sum::<Torus>() + to_torus(constant))
    }

    fn vertical_packing(
        &mut self,
        table: Table<'_>,
        selectors: &[Choice<&bool>],
    ) -> Result<Extracted<Torus>> {
        let (mut row, mut secret) = (0, 0);
        for (position, &choice) in selectors.iter().enumerate() {
            let (Choice::Public(bit) | Choice::Secret(&bit)) = choice;
            row |= usize::from(bit) << position;
            secret += usize::from(matches!(choice, Choice::Secret(_)));
        }
        Ok(Extracted {
            digits: vec![to_torus(table.digit.encode(table.rows[row]))],
            external_products: table_cost(secret, self.polynomial_size),
        })
    }

    fn network(
        &mut self,
        network: Network<'_>,
        selectors: &[Choice<&bool>],
        digits: &[&Torus],
    ) -> Result<Extracted<Torus>> {
        Ok(walk_network(self, network, selectors, digits))
    }

    fn packed(&mut self) -> Result<PackedWorkerOf<'_, Torus, bool, Phase>> {
        Ok(self)
    }
}

/// A polynomial times X^-`rotation`. Only the coefficients that are extracted
/// or combined are ever worked out.
#[derive(Clone)]
struct ClearAccumulator {
    polynomial: Polynomial,
    /// Below 2N.
    rotation: usize,
}

#[derive(Clone)]
enum Polynomial {
    /// The first coefficients. The rest are zero.
    Listed(Rc<[Torus]>),
    /// Coefficient 0, and the seed of the garbage in the others.
    Embedded(Torus, u32),
}

impl ClearAccumulator {
    fn new(polynomial: Polynomial) -> Self {
        Self {
            polynomial,
            rotation: 0,
        }
    }

    /// `size` is N, a power of two.
    fn coefficient(&self, index: usize, size: usize) -> Torus {
        let rotated = index + self.rotation;
        let value = match (&self.polynomial, rotated & (size - 1)) {
            (Polynomial::Listed(list), index) => list.get(index).copied().unwrap_or_default(),
            (Polynomial::Embedded(digit, _), 0) => *digit,
            (Polynomial::Embedded(_, seed), index) => garbage(*seed, index),
        };
        if rotated & size == 0 { value } else { -value }
    }

    /// A list is added as two runs, which vectorize: long sums spend most of
    /// their simulation here.
    fn add_to(&self, sum: &mut [Torus], weight: Torus) {
        let size = sum.len();
        let Polynomial::Listed(list) = &self.polynomial else {
            for (index, total) in sum.iter_mut().enumerate() {
                *total += weight * self.coefficient(index, size);
            }
            return;
        };
        let shift = self.rotation & (size - 1);
        let weight = if self.rotation < size {
            weight
        } else {
            -weight
        };
        let (low, high) = list.split_at(shift.min(list.len()));
        let (front, back) = sum.split_at_mut(size - shift);
        for (totals, values, weight) in [(front, high, weight), (back, low, -weight)] {
            for (total, value) in totals.iter_mut().zip(values) {
                *total += weight * value;
            }
        }
    }
}

impl Accumulators for ClearWorker {
    type Digit = Torus;
    type Selector = bool;
    type Accumulator = ClearAccumulator;

    fn polynomial_size(&self) -> usize {
        self.polynomial_size
    }

    fn polynomial(&mut self, coefficients: impl Iterator<Item = Phase>) -> ClearAccumulator {
        ClearAccumulator::new(Polynomial::Listed(coefficients.map(to_torus).collect()))
    }

    fn embed(&mut self, digit: &Torus) -> ClearAccumulator {
        self.garbage_seed = self.garbage_seed.wrapping_add(1);
        ClearAccumulator::new(Polynomial::Embedded(*digit, self.garbage_seed))
    }

    fn cmux(
        &mut self,
        selector: &bool,
        if_false: ClearAccumulator,
        if_true: &ClearAccumulator,
    ) -> ClearAccumulator {
        if *selector { if_true.clone() } else { if_false }
    }

    fn rotate(&mut self, accumulator: &ClearAccumulator, amount: usize) -> ClearAccumulator {
        ClearAccumulator {
            polynomial: accumulator.polynomial.clone(),
            rotation: (accumulator.rotation + amount) % (2 * self.polynomial_size),
        }
    }

    fn combine(&mut self, terms: &[(i32, &ClearAccumulator)]) -> ClearAccumulator {
        let mut sum = vec![Wrapping(0); self.polynomial_size];
        for &(weight, term) in terms {
            term.add_to(&mut sum, Wrapping(weight as u16));
        }
        ClearAccumulator::new(Polynomial::Listed(sum.into()))
    }

    fn extract(&mut self, accumulator: &ClearAccumulator, coefficient: usize) -> Torus {
        accumulator.coefficient(coefficient, self.polynomial_size)
    }
}

fn to_torus(phase: Phase) -> Torus {
    Wrapping(phase.to_simulated())
}

/// A scrambled odd number, which is on no digit's grid.
fn garbage(seed: u32, index: usize) -> Torus {
    const GOLDEN_RATIO: u32 = 0x9e37_79b9;
    let mixed = (seed.wrapping_mul(GOLDEN_RATIO) ^ index as u32).wrapping_mul(GOLDEN_RATIO);
    Wrapping((mixed >> 16) as u16 | 1)
}
