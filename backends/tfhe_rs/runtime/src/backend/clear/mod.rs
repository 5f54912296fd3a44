//! The clear back end: the same tasks on exact phases, with no keys or noise.
//!
//! A phase has 16 bits here, of which a digit uses at most the top 8. Garbage
//! has low bits set, so a circuit that depends on garbage, or on a wrong scale,
//! is caught where a digit is rounded: at a bootstrap or a decryption.

mod packed;

use std::num::Wrapping;
use std::rc::Rc;
use std::sync::Arc;

use super::table::table_cost;
use super::{
    Accumulators, AnyWorker, Backend, Bootstrap, Choice, Extracted, Handle, PackedWorker, Worker,
    hide, reveal, walk_network,
};
use crate::ciphertext::PortableDigit;
use crate::digit::Phase;
use crate::network::{Network, Table};
use crate::{Parameters, Result};

/// A phase times 2^16.
type Torus = Wrapping<u16>;

/// The back end of a simulation. A selector is a `bool`, and a blind rotation a [`Phase`].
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
    fn import(&self, digit: &PortableDigit) -> Result<Handle> {
        Ok(Arc::new(Wrapping(digit.simulated_phase()?)))
    }

    fn export(&self, digit: &Handle) -> Result<PortableDigit> {
        Ok(PortableDigit::Simulated(reveal::<Torus>(digit)?.0))
    }

    fn export_rotation(&self, rotation: &Handle) -> Result<Vec<u64>> {
        Ok(vec![reveal::<Phase>(rotation)?.to_torus()])
    }

    fn import_rotation(&self, words: Vec<u64>) -> Option<Handle> {
        let [torus] = words.try_into().ok()?;
        Some(Arc::new(Phase::round(torus, u8::BITS as u8)))
    }

    /// A task takes less time than handing it to another thread.
    fn default_threads(&self) -> usize {
        1
    }

    fn worker(&self) -> AnyWorker<'_> {
        Box::new(ClearWorker {
            polynomial_size: self.polynomial_size,
            garbage_seed: 0,
        })
    }
}

struct ClearWorker {
    polynomial_size: usize,
    garbage_seed: u32,
}

impl Worker for ClearWorker {
    fn blind_rotate(&mut self, batch: &[Bootstrap]) -> Result<Vec<Handle>> {
        let round = |job: &Bootstrap| {
            Phase::from_simulated(reveal::<Torus>(&job.digit)?.0, job.width, "bootstrapped")
        };
        Ok(hide(batch.iter().map(round).collect::<Result<Vec<_>>>()?))
    }

    fn convert(&mut self, rotation: &Handle, width: u8, bits: &[u8]) -> Result<Vec<Handle>> {
        let (code, top) = (reveal::<Phase>(rotation)?.numerator(width), width - 1);
        let bit = |position: u8| code >> position & 1 == 1;
        let read = |&position: &u8| bit(position) ^ (position != top && bit(top));
        Ok(hide(bits.iter().map(read)))
    }

    fn expand(&mut self, digit: &PortableDigit, width: u8, bits: &[u8]) -> Result<Vec<Handle>> {
        let phase = Phase::from_simulated(digit.simulated_phase()?, width, "fresh")?;
        self.convert(&(Arc::new(phase) as Handle), width, bits)
    }

    fn linear(&mut self, terms: &[(i32, &Handle)], constant: Phase) -> Result<Handle> {
        let mut sum = to_torus(constant);
        for &(weight, digit) in terms {
            sum += Wrapping(weight as u16) * reveal::<Torus>(digit)?;
        }
        Ok(Arc::new(sum))
    }

    fn vertical_packing(&mut self, table: Table, selectors: &[Choice]) -> Result<Extracted> {
        let (mut row, mut secret) = (0, 0);
        for (position, choice) in selectors.iter().enumerate() {
            row |= usize::from(bit_of(choice)?) << position;
            secret += usize::from(choice.secret().is_some());
        }
        let (entry, size) = (table.digit.encode(table.rows[row]), self.polynomial_size);
        Ok(Extracted::new([to_torus(entry)], table_cost(secret, size)))
    }

    fn network(
        &mut self,
        network: Network,
        selectors: &[Choice],
        digits: &[Handle],
    ) -> Result<Extracted> {
        walk_network(self, network, selectors, digits)
    }

    fn packed(&mut self) -> Result<&mut dyn PackedWorker> {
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

fn bit_of(choice: &Choice) -> Result<bool> {
    match choice {
        Choice::Public(bit) => Ok(*bit),
        Choice::Secret(selector) => reveal(selector).copied(),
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
