//! Real encryption on this machine's cores, through `scytale-kernel`.

mod packed;

use std::sync::Arc;

use scytale_kernel::{Accumulator, Digit, Evaluator, Expansion, Selector, ServerKey};

use super::{Accumulators, Backend, Bootstrap, Choice, Extracted, Worker};
use super::{NarrowedTable, PackedWorkerOf, walk_network};
use crate::Result;
use crate::ciphertext::{PortableDigit, needs_real_keys};
use crate::digit::Phase;
use crate::network::{Network, Table};

/// A digit between tasks, rounded to 32 bits so that arrays take half the memory.
///
/// Rounding adds a variance of about 2^-57. Sums and moves of rounded digits are exact,
/// so only an import or a CMUX gains that, and their bounds are 2^25 times as large.
pub struct CpuDigit(Box<[u32]>);

impl From<&Digit> for CpuDigit {
    fn from(digit: &Digit) -> Self {
        Self(digit.as_slice().iter().map(top_half).collect())
    }
}

/// A word of the torus, rounded to 32 bits.
pub(crate) fn top_half(word: &u64) -> u32 {
    (word.wrapping_add(1 << (u32::BITS - 1)) >> u32::BITS) as u32
}

impl CpuDigit {
    /// The digit as the kernel takes it.
    pub fn widen(&self) -> Digit {
        let data = self.0.iter().map(|&word| u64::from(word) << u32::BITS);
        Digit {
            data: data.collect(),
        }
    }
}

pub(crate) struct CpuBackend(pub Arc<ServerKey>);

impl Backend for CpuBackend {
    type Digit = CpuDigit;
    type Selector = Selector;
    type Rotation = Accumulator;

    fn import(&self, digit: &PortableDigit) -> Result<CpuDigit> {
        Ok(CpuDigit::from(&digit.expand(self.0.parameters())?))
    }

    fn import_selector(&self, rows: &[u64]) -> Result<Selector> {
        Ok(Selector::from_rows(&self.0, rows))
    }

    fn export(&self, digit: &CpuDigit) -> PortableDigit {
        digit.widen().into()
    }

    fn export_rotation(&self, rotation: &Accumulator) -> Result<Vec<u64>> {
        Ok(rotation.as_slice().to_vec())
    }

    fn import_rotation(&self, words: Vec<u64>) -> Option<Accumulator> {
        Accumulator::from_words(self.0.parameters(), words)
    }

    fn max_batch(&self) -> usize {
        Evaluator::MAX_BATCH
    }

    fn worker(&self) -> impl Worker<Digit = CpuDigit, Selector = Selector, Rotation = Accumulator> {
        CpuWorker(Evaluator::new(Arc::clone(&self.0)))
    }
}

/// Runs tasks on a kernel evaluator.
pub struct CpuWorker(Evaluator);

impl From<Evaluator> for CpuWorker {
    fn from(evaluator: Evaluator) -> Self {
        Self(evaluator)
    }
}

impl Worker for CpuWorker {
    type Digit = CpuDigit;
    type Selector = Selector;
    type Rotation = Accumulator;

    fn blind_rotate(&mut self, batch: &[Bootstrap<'_, CpuDigit>]) -> Result<Vec<Accumulator>> {
        let digits: Vec<_> = batch.iter().map(|job| job.digit.widen()).collect();
        let requests: Vec<_> = (batch.iter().zip(&digits))
            .map(|(job, digit)| scytale_kernel::Bootstrap {
                digit,
                width: job.width,
                bits: job.bits,
            })
            .collect();
        Ok(self.0.rotate_digits(&requests))
    }

    fn convert(&mut self, rotation: &Accumulator, width: u8, bits: &[u8]) -> Result<Vec<Selector>> {
        Ok(self.0.convert(rotation, width, bits))
    }

    fn expand(&mut self, digit: &PortableDigit, _: u8, bits: &[u8]) -> Result<Vec<Selector>> {
        let PortableDigit::Fresh(digit) = digit else {
            return Err(needs_real_keys());
        };
        Ok(self.0.expand(&[Expansion { digit, bits }]).swap_remove(0))
    }

    fn linear(&mut self, terms: &[(i32, &CpuDigit)], constant: Phase) -> Result<CpuDigit> {
        let mut sum = Digit::trivial(self.0.parameters(), constant.to_torus());
        for &(weight, term) in terms {
            sum.add_multiple(weight, &term.widen());
        }
        Ok(CpuDigit::from(&sum))
    }

    fn vertical_packing(
        &mut self,
        table: Table<'_>,
        selectors: &[Choice<&Selector>],
    ) -> Result<Extracted<CpuDigit>> {
        let table = NarrowedTable::new(table, selectors);
        let digit = self
            .0
            .vertical_packing(table.selectors(), |row| table.entry(row).to_torus());
        Ok(Extracted {
            digits: vec![CpuDigit::from(&digit)],
            external_products: table.external_products(self.polynomial_size()),
        })
    }

    fn network(
        &mut self,
        network: Network<'_>,
        selectors: &[Choice<&Selector>],
        digits: &[&CpuDigit],
    ) -> Result<Extracted<CpuDigit>> {
        Ok(walk_network(self, network, selectors, digits))
    }

    fn packed(&mut self) -> Result<PackedWorkerOf<'_, CpuDigit, Selector, Accumulator>> {
        Ok(self)
    }
}

impl Accumulators for CpuWorker {
    type Digit = CpuDigit;
    type Selector = Selector;
    type Accumulator = Accumulator;

    fn polynomial_size(&self) -> usize {
        self.0.parameters().polynomial_size()
    }

    fn polynomial(&mut self, coefficients: impl Iterator<Item = Phase>) -> Accumulator {
        Accumulator::trivial(self.0.parameters(), coefficients.map(Phase::to_torus))
    }

    fn embed(&mut self, digit: &CpuDigit) -> Accumulator {
        Accumulator::embed(self.0.parameters(), &digit.widen())
    }

    fn cmux(
        &mut self,
        selector: &Selector,
        mut if_false: Accumulator,
        if_true: &Accumulator,
    ) -> Accumulator {
        self.0.cmux(selector, &mut if_false, if_true);
        if_false
    }

    fn rotate(&mut self, accumulator: &Accumulator, amount: usize) -> Accumulator {
        accumulator.rotated(amount as i32)
    }

    fn rotate_if(
        &mut self,
        selector: &Selector,
        mut accumulator: Accumulator,
        amount: usize,
    ) -> Accumulator {
        self.0.rotate_if(selector, &mut accumulator, amount as i32);
        accumulator
    }

    fn combine(&mut self, terms: &[(i32, &Accumulator)]) -> Accumulator {
        let mut sum = Accumulator::trivial(self.0.parameters(), []);
        for &(weight, term) in terms {
            sum.add_multiple(weight, term);
        }
        sum
    }

    fn extract(&mut self, accumulator: &Accumulator, coefficient: usize) -> CpuDigit {
        CpuDigit::from(&accumulator.extract(coefficient))
    }
}
