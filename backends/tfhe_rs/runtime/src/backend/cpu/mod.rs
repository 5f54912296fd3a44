//! Real encryption on this machine's cores, through `scytale-kernel`.

mod packed;

use std::sync::Arc;

use scytale_client::lwe::torus::{from_top_half, top_half};
use scytale_kernel::{Accumulator, Digit, Evaluator, Expansion, Selector, ServerKey};

use super::{Accumulators, AnyWorker, Backend, Bootstrap, Choice, Extracted, Handle, Worker};
use super::{NarrowedTable, PackedWorker, hide, reveal, walk_network};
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

impl CpuDigit {
    /// The digit as the kernel takes it.
    pub fn widen(&self) -> Digit {
        let data = self.0.iter().map(from_top_half).collect();
        Digit { data }
    }
}

fn widen(digit: &Handle) -> Result<Digit> {
    reveal(digit).map(CpuDigit::widen)
}

/// Sees each digit just before its blind rotation, and may borrow the worker's evaluator.
type Observer = dyn Fn(&Bootstrap, &Digit, &mut Evaluator) + Send + Sync;

/// Its handles hold a [`CpuDigit`], a [`Selector`] or, for a rotation, an [`Accumulator`].
pub(crate) struct CpuBackend {
    pub key: Arc<ServerKey>,
    /// Only an audit has one.
    pub observer: Option<Arc<Observer>>,
}

impl Backend for CpuBackend {
    fn import(&self, digit: &PortableDigit) -> Result<Handle> {
        let whole = digit.expand(self.key.parameters())?;
        Ok(Arc::new(CpuDigit::from(&whole)))
    }

    fn import_selector(&self, rows: &[u64]) -> Result<Handle> {
        Ok(Arc::new(Selector::from_rows(&self.key, rows)))
    }

    fn export(&self, digit: &Handle) -> Result<PortableDigit> {
        Ok(widen(digit)?.into())
    }

    fn export_rotation(&self, rotation: &Handle) -> Result<Vec<u64>> {
        Ok(reveal::<Accumulator>(rotation)?.as_slice().to_vec())
    }

    fn import_rotation(&self, words: Vec<u64>) -> Option<Handle> {
        let rotation = Accumulator::from_words(self.key.parameters(), words)?;
        Some(Arc::new(rotation))
    }

    fn worker(&self) -> AnyWorker<'_> {
        Box::new(CpuWorker {
            kernel: Evaluator::new(Arc::clone(&self.key)),
            observer: self.observer.clone(),
        })
    }
}

struct CpuWorker {
    kernel: Evaluator,
    observer: Option<Arc<Observer>>,
}

impl Worker for CpuWorker {
    fn blind_rotate(&mut self, batch: &[Bootstrap]) -> Result<Vec<Handle>> {
        let digits = batch.iter().map(|job| widen(&job.digit));
        let (digits, mut requests) = (digits.collect::<Result<Vec<_>>>()?, Vec::new());
        for (job @ &Bootstrap { width, bits, .. }, digit) in batch.iter().zip(&digits) {
            if let Some(observe) = &self.observer {
                observe(job, digit, &mut self.kernel);
            }
            requests.push(scytale_kernel::Bootstrap { digit, width, bits });
        }
        Ok(hide(self.kernel.rotate_digits(&requests)))
    }

    fn convert(&mut self, rotation: &Handle, width: u8, bits: &[u8]) -> Result<Vec<Handle>> {
        Ok(hide(self.kernel.convert(reveal(rotation)?, width, bits)))
    }

    fn expand(&mut self, digit: &PortableDigit, _: u8, bits: &[u8]) -> Result<Vec<Handle>> {
        let PortableDigit::Fresh(digit) = digit else {
            return Err(needs_real_keys());
        };
        let mut selectors = self.kernel.expand(&[Expansion { digit, bits }]);
        Ok(hide(selectors.swap_remove(0)))
    }

    fn linear(&mut self, terms: &[(i32, &Handle)], constant: Phase) -> Result<Handle> {
        let mut sum = Digit::trivial(self.kernel.parameters(), constant.to_torus());
        for &(weight, term) in terms {
            sum.add_multiple(weight, &widen(term)?);
        }
        Ok(Arc::new(CpuDigit::from(&sum)))
    }

    fn vertical_packing(&mut self, table: Table, selectors: &[Choice]) -> Result<Extracted> {
        let table = NarrowedTable::new(table, &Choice::map_all(selectors, reveal)?);
        let entry = |row| table.entry(row).to_torus();
        let digit = self.kernel.vertical_packing(table.selectors(), entry);
        let products = table.external_products(self.polynomial_size());
        Ok(Extracted::new([CpuDigit::from(&digit)], products))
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

impl Accumulators for CpuWorker {
    type Digit = CpuDigit;
    type Selector = Selector;
    type Accumulator = Accumulator;

    fn polynomial_size(&self) -> usize {
        self.kernel.parameters().polynomial_size()
    }

    fn polynomial(&mut self, coefficients: impl Iterator<Item = Phase>) -> Accumulator {
        Accumulator::trivial(self.kernel.parameters(), coefficients.map(Phase::to_torus))
    }

    fn embed(&mut self, digit: &CpuDigit) -> Accumulator {
        Accumulator::embed(self.kernel.parameters(), &digit.widen())
    }

    fn cmux(
        &mut self,
        selector: &Selector,
        mut if_false: Accumulator,
        if_true: &Accumulator,
    ) -> Accumulator {
        self.kernel.cmux(selector, &mut if_false, if_true);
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
        self.kernel
            .rotate_if(selector, &mut accumulator, amount as i32);
        accumulator
    }

    fn combine(&mut self, terms: &[(i32, &Accumulator)]) -> Accumulator {
        let mut sum = Accumulator::trivial(self.kernel.parameters(), []);
        for &(weight, term) in terms {
            sum.add_multiple(weight, term);
        }
        sum
    }

    fn extract(&mut self, accumulator: &Accumulator, coefficient: usize) -> CpuDigit {
        CpuDigit::from(&accumulator.extract(coefficient))
    }
}
