//! Hides a back end's types, so that the executor and emitted code are compiled
//! once and the back end is chosen at run time.

use std::any::Any;
use std::sync::Arc;

use scytale_client::lwe::WideLayout;

use super::{
    Addend, Backend, Bootstrap, Choice, Extracted, Input, Packed, PackedWorker, PackedWorkerOf,
    ReadStep, RowTree, Term, Windows, Worker,
};
use crate::ciphertext::PortableDigit;
use crate::digit::Phase;
use crate::network::{Network, Table};
use crate::{Error, Result};

/// A digit, a selector or a rotation of some back end, or an intermediate value.
pub(crate) type Handle = Arc<dyn Any + Send + Sync>;

pub(crate) type AnyWorker<'a> =
    Box<dyn Worker<Digit = Handle, Selector = Handle, Rotation = Handle> + 'a>;

/// [`Backend`] on handles.
pub(crate) trait AnyBackend: Send + Sync {
    fn import(&self, digit: &PortableDigit) -> Result<Handle>;
    fn import_selector(&self, rows: &[u64]) -> Result<Handle>;
    fn export(&self, digit: &Handle) -> Result<PortableDigit>;
    fn export_rotation(&self, rotation: &Handle) -> Result<Vec<u64>>;
    fn import_rotation(&self, words: Vec<u64>) -> Option<Handle>;
    fn max_batch(&self) -> usize;
    fn default_threads(&self) -> usize;
    fn worker(&self) -> AnyWorker<'_>;
}

impl<B: Backend> AnyBackend for B {
    fn import(&self, digit: &PortableDigit) -> Result<Handle> {
        Ok(Arc::new(Backend::import(self, digit)?))
    }

    fn import_selector(&self, rows: &[u64]) -> Result<Handle> {
        Ok(Arc::new(Backend::import_selector(self, rows)?))
    }

    fn export(&self, digit: &Handle) -> Result<PortableDigit> {
        Ok(Backend::export(self, reveal(digit)?))
    }

    fn export_rotation(&self, rotation: &Handle) -> Result<Vec<u64>> {
        Backend::export_rotation(self, reveal(rotation)?)
    }

    fn import_rotation(&self, words: Vec<u64>) -> Option<Handle> {
        Some(Arc::new(Backend::import_rotation(self, words)?))
    }

    fn max_batch(&self) -> usize {
        Backend::max_batch(self).max(1)
    }

    fn default_threads(&self) -> usize {
        Backend::default_threads(self).max(1)
    }

    fn worker(&self) -> AnyWorker<'_> {
        Box::new(Erased(Backend::worker(self)))
    }
}

struct Erased<W>(W);

impl<W> Worker for Erased<W>
where
    W: Worker<Digit: Any + Send + Sync, Selector: Any + Send + Sync, Rotation: Any + Send + Sync>,
{
    type Digit = Handle;
    type Selector = Handle;
    type Rotation = Handle;

    fn blind_rotate(&mut self, batch: &[Bootstrap<'_, Handle>]) -> Result<Vec<Handle>> {
        let batch = batch.iter().map(|job| {
            Ok(Bootstrap {
                digit: reveal(job.digit)?,
                width: job.width,
                bits: job.bits,
                prediction: job.prediction,
            })
        });
        self.0
            .blind_rotate(&batch.collect::<Result<Vec<_>>>()?)
            .map(hide)
    }

    fn convert(&mut self, rotation: &Handle, width: u8, bits: &[u8]) -> Result<Vec<Handle>> {
        self.0.convert(reveal(rotation)?, width, bits).map(hide)
    }

    fn expand(&mut self, digit: &PortableDigit, width: u8, bits: &[u8]) -> Result<Vec<Handle>> {
        self.0.expand(digit, width, bits).map(hide)
    }

    fn linear(&mut self, terms: &[(i32, &Handle)], constant: Phase) -> Result<Handle> {
        let terms = terms.iter().map(|&(weight, at)| Ok((weight, reveal(at)?)));
        let terms = terms.collect::<Result<Vec<_>>>()?;
        Ok(Arc::new(self.0.linear(&terms, constant)?))
    }

    fn vertical_packing(
        &mut self,
        table: Table<'_>,
        selectors: &[Choice<&Handle>],
    ) -> Result<Extracted<Handle>> {
        let selectors = reveal_choices(selectors)?;
        self.0
            .vertical_packing(table, &selectors)
            .map(hide_extracted)
    }

    fn network(
        &mut self,
        network: Network<'_>,
        selectors: &[Choice<&Handle>],
        digits: &[&Handle],
    ) -> Result<Extracted<Handle>> {
        let selectors = reveal_choices(selectors)?;
        let digits = digits.iter().map(|digit| reveal(digit));
        let digits = digits.collect::<Result<Vec<_>>>()?;
        self.0
            .network(network, &selectors, &digits)
            .map(hide_extracted)
    }

    fn packed(&mut self) -> Result<PackedWorkerOf<'_, Handle, Handle, Handle>> {
        Ok(self)
    }
}

impl<W> PackedWorker for Erased<W>
where
    W: Worker<Digit: Any + Send + Sync, Selector: Any + Send + Sync, Rotation: Any + Send + Sync>,
{
    type Digit = Handle;
    type Selector = Handle;
    type Rotation = Handle;

    fn choose_rows(
        &mut self,
        rows: &RowTree,
        selectors: &[Choice<&Handle>],
    ) -> Result<(Packed, u64)> {
        (self.0.packed()?).choose_rows(rows, &reveal_choices(selectors)?)
    }

    fn gather(&mut self, digits: &[(usize, &PortableDigit)]) -> Result<Packed> {
        self.0.packed()?.gather(digits)
    }

    fn pack(&mut self, digits: &[(usize, &Handle)]) -> Result<Packed> {
        let digits = digits.iter().map(|&(at, digit)| Ok((at, reveal(digit)?)));
        (self.0.packed()?).pack(&digits.collect::<Result<Vec<_>>>()?)
    }

    fn packed_network(
        &mut self,
        network: Network<'_>,
        selectors: &[Choice<&Handle>],
        inputs: &[Input<'_, Handle>],
    ) -> Result<Extracted<PortableDigit>> {
        let inputs = inputs.iter().map(|input| match *input {
            Input::Digit(digit) => reveal(digit).map(Input::Digit),
            Input::Packed(packed) => Ok(Input::Packed(packed)),
        });
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        (self.0.packed()?).packed_network(network, &reveal_choices(selectors)?, &inputs)
    }

    fn addend(&mut self, rotation: &Handle, width: u8) -> Result<Addend> {
        self.0.packed()?.addend(reveal(rotation)?, width)
    }

    fn wide_sum(
        &mut self,
        layout: &WideLayout,
        bias: u128,
        terms: &[Term<'_>],
        shares: &[&Windows],
    ) -> Result<Windows> {
        self.0.packed()?.wide_sum(layout, bias, terms, shares)
    }

    fn next_digit(
        &mut self,
        step: &ReadStep,
        sum: &Windows,
        lower: Option<&Packed>,
    ) -> Result<Handle> {
        Ok(Arc::new(self.0.packed()?.next_digit(step, sum, lower)?))
    }

    fn read_digit(
        &mut self,
        step: &ReadStep,
        sum: &Windows,
        lower: Option<&Packed>,
        rotation: &Handle,
    ) -> Result<(Extracted<Handle>, Packed)> {
        let (made, lower) = (self.0.packed()?).read_digit(step, sum, lower, reveal(rotation)?)?;
        Ok((hide_extracted(made), lower))
    }
}

fn hide<T: Any + Send + Sync>(values: Vec<T>) -> Vec<Handle> {
    let handles = values.into_iter().map(|value| Arc::new(value) as Handle);
    handles.collect()
}

fn hide_extracted<T: Any + Send + Sync>(extracted: Extracted<T>) -> Extracted<Handle> {
    Extracted {
        digits: hide(extracted.digits),
        external_products: extracted.external_products,
    }
}

pub(crate) fn reveal<T: Any>(handle: &Handle) -> Result<&T> {
    let foreign = || Error::Backend("a ciphertext belongs to another back end".into());
    handle.downcast_ref().ok_or_else(foreign)
}

fn reveal_choices<'a, T: Any>(choices: &[Choice<&'a Handle>]) -> Result<Vec<Choice<&'a T>>> {
    let revealed = choices.iter().map(|choice| match *choice {
        Choice::Public(bit) => Ok(Choice::Public(bit)),
        Choice::Secret(handle) => reveal(handle).map(Choice::Secret),
    });
    revealed.collect()
}
