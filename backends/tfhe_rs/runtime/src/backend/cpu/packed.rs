//! Packed lookups and wide sums on the CPU.

use std::iter::zip;
use std::sync::Arc;

use scytale_client::lwe::torus::{from_top_half, top_half};
use scytale_client::lwe::{FreshDigit, FreshMask, Masks, StoredDigit, WideLayout};
use scytale_kernel::{
    self as kernel, Accumulator, Digit, RotatedDigit, Selector, WideReader, phase,
};

use super::{CpuDigit, CpuWorker};
use crate::backend::cmux::walk_with;
use crate::backend::{
    Accumulators, Addend, Choice, Extracted, Handle, Leaf, Packed, PackedWorker, PartlyRead,
    ReadStep, RowTree, Term, TermDigit, Windows, reveal,
};
use crate::ciphertext::{PortableDigit, needs_real_keys};
use crate::network::Network;
use crate::{Error, Result};

/// A leaf is read only when its CMUX needs it, since one between two leaves is cheaper.
enum Choices {
    Leaf(Leaf),
    Chosen(Accumulator),
}

impl PackedWorker for CpuWorker {
    fn choose_rows(&mut self, rows: &RowTree, selectors: &[Choice]) -> Result<(Packed, u64)> {
        let selectors = Choice::map_all(selectors, reveal::<Selector>)?;
        let (parameters, reader) = (self.kernel.parameters().clone(), rows.reader());
        let whole = |choices| match choices {
            Choices::Chosen(accumulator) => accumulator,
            Choices::Leaf(leaf) => {
                let mut numerators = Vec::new();
                reader.read(leaf, &mut numerators);
                let to_phase = |numerator: u8| phase(numerator.into(), rows.scale().into());
                Accumulator::trivial(&parameters, numerators.into_iter().map(to_phase))
            }
        };
        let (mut lows, mut highs, mut spare, mut products) = (vec![], vec![], vec![], 0);
        let root = rows.fold(Choices::Leaf, |position, low, high| {
            let selector = match selectors[position] {
                Choice::Public(bit) => return if bit { high } else { low },
                Choice::Secret(selector) => selector,
            };
            products += 1;
            if let (Choices::Leaf(low), Choices::Leaf(high)) = (&low, &high) {
                reader.read(*low, &mut lows);
                reader.read(*high, &mut highs);
                let mut chosen =
                    (spare.pop()).unwrap_or_else(|| Accumulator::trivial(&parameters, []));
                (self.kernel).choose_digits(selector, &lows, &highs, rows.scale(), &mut chosen);
                return Choices::Chosen(chosen);
            }
            let (mut low, high) = (whole(low), whole(high));
            self.kernel.cmux(selector, &mut low, &high);
            spare.push(high);
            Choices::Chosen(low)
        });
        Ok((Packed(whole(root).as_slice().into()), products))
    }

    fn gather(&mut self, digits: &[(usize, &PortableDigit)]) -> Result<Packed> {
        let mut words = vec![0; self.kernel.parameters().accumulator_len()];
        let (mask, bodies) = words.split_at_mut(self.kernel.parameters().mask_len());
        match digits.first().map(|&(_, first)| first) {
            Some(PortableDigit::Fresh(fresh)) => match fresh.mask {
                FreshMask::Seeded(seed) => Masks::new(seed).fill(mask),
                FreshMask::Compact(_) => return Err(needs_real_keys()),
            },
            Some(PortableDigit::Stored(StoredDigit::Packed { mask: halves, .. }, _)) => {
                zip(mask, &**halves).for_each(|(word, half)| *word = from_top_half(half));
            }
            _ => return Err(needs_real_keys()),
        }
        for &(position, digit) in digits {
            bodies[position] = match digit {
                PortableDigit::Fresh(FreshDigit { body, .. })
                | PortableDigit::Stored(StoredDigit::Packed { body, .. }, _) => from_top_half(body),
                _ => return Err(needs_real_keys()),
            };
        }
        Ok(Packed(words))
    }

    fn pack(&mut self, digits: &[(usize, &Handle)]) -> Result<Packed> {
        let whole = digits.iter().map(|(_, digit)| super::widen(digit));
        let whole = whole.collect::<Result<Vec<_>>>()?;
        let placed: Vec<_> = digits.iter().map(|&(at, _)| at).zip(&whole).collect();
        Ok(Packed(self.kernel.pack_digits(&placed).as_slice().into()))
    }

    fn packed_network(
        &mut self,
        network: Network,
        selectors: &[Choice],
        inputs: &[Handle],
    ) -> Result<Extracted<PortableDigit>> {
        let mask_len = self.kernel.parameters().mask_len();
        let embed = |worker: &mut Self, input: usize| match inputs[input].downcast_ref() {
            Some(packed) => worker.accumulator(packed),
            None => Ok(worker.embed(reveal(&inputs[input])?)),
        };
        let mut last: Option<(usize, Arc<[u32]>)> = None;
        let extract = |_: &mut Self, node: usize, accumulator: &Accumulator, position: usize| {
            let (mask, bodies) = accumulator.as_slice().split_at(mask_len);
            last.take_if(|(other, _)| *other != node);
            let (_, mask) = last.get_or_insert_with(|| (node, mask.iter().map(top_half).collect()));
            PortableDigit::from(StoredDigit::Packed {
                mask: Arc::clone(mask),
                position,
                body: top_half(&bodies[position]),
            })
        };
        walk_with(self, network, selectors, embed, extract)
    }

    fn addend(&mut self, rotation: &Handle, width: u8) -> Result<Addend> {
        let digit = RotatedDigit::new(self.kernel.parameters(), reveal(rotation)?, width);
        Ok(Addend::Encrypted(digit))
    }

    fn wide_sum(
        &mut self,
        layout: &WideLayout,
        bias: u128,
        terms: &[Term<'_>],
        shares: &[&Windows],
    ) -> Result<Windows> {
        let terms = terms.iter().map(|term| {
            Ok(kernel::Term {
                addend: match term.digit {
                    TermDigit::Fresh(PortableDigit::Fresh(digit)) => kernel::Addend::Fresh(digit),
                    TermDigit::Rotated(Addend::Encrypted(digit)) => kernel::Addend::Rotated(digit),
                    _ => return Err(needs_real_keys()),
                },
                weight: term.weight,
                is_signed: term.is_signed,
            })
        });
        let mut terms = terms.collect::<Result<Vec<_>>>()?;
        let mut sum = self.kernel.wide_sum(layout, bias, &mut terms);
        for share in shares {
            (sum.iter_mut().zip(widen(share)?)).for_each(|(all, one)| all.add_multiple(1, &one));
        }
        Ok(Windows::Encrypted(sum.iter().map(CpuDigit::from).collect()))
    }

    fn next_digit(&mut self, step: &ReadStep, sum: PartlyRead) -> Result<Handle> {
        let (reader, windows) = (self.reader(step, sum.lower)?, widen(sum.windows)?);
        let next = reader.next_digit(&windows);
        let (digit, _) = next.ok_or_else(|| Error::Backend("a sum has no digit left".into()))?;
        Ok(Arc::new(CpuDigit::from(&digit)))
    }

    fn read_digit(
        &mut self,
        step: &ReadStep,
        sum: PartlyRead,
        rotation: &Handle,
    ) -> Result<(Extracted, Packed)> {
        let mut reader = self.reader(step, sum.lower)?;
        let digits = self.kernel.read_digit(&mut reader, reveal(rotation)?);
        let made = Extracted::new(digits.iter().map(CpuDigit::from), step.width().into());
        Ok((made, Packed(reader.state().1.as_slice().into())))
    }
}

impl CpuWorker {
    fn accumulator(&self, packed: &Packed) -> Result<Accumulator> {
        let accumulator = Accumulator::from_words(self.kernel.parameters(), packed.0.clone());
        accumulator.ok_or_else(|| Error::Backend("an accumulator has the wrong size".into()))
    }

    fn reader(&self, step: &ReadStep, lower: Option<&Packed>) -> Result<WideReader> {
        let (parameters, layout) = (self.kernel.parameters(), step.form.layout.clone());
        let reader = WideReader::new(parameters, layout, step.word_width, step.form.is_signed);
        Ok(match lower {
            Some(lower) => reader.resumed(step.position as usize, self.accumulator(lower)?),
            None => reader,
        })
    }
}

fn widen(sum: &Windows) -> Result<Vec<Digit>> {
    match sum {
        Windows::Encrypted(windows) => Ok(windows.iter().map(CpuDigit::widen).collect()),
        Windows::Simulated(_) => Err(needs_real_keys()),
    }
}
