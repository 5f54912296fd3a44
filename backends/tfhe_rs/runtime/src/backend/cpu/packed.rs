//! Packed lookups and wide sums on the CPU.

use std::cell::RefCell;
use std::sync::Arc;

use scytale_client::lwe::{FreshDigit, FreshMask, Masks, StoredDigit, WideLayout};
use scytale_kernel::{
    self as kernel, Accumulator, Digit, RotatedDigit, Selector, WideReader, phase,
};

use super::{CpuDigit, CpuWorker, top_half};
use crate::backend::cmux::walk_with;
use crate::backend::{
    Accumulators, Addend, Choice, Extracted, Input, Leaf, Packed, PackedWorker, ReadStep, RowTree,
    Term, TermDigit, Windows,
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
    type Digit = CpuDigit;
    type Selector = Selector;
    type Rotation = Accumulator;

    fn choose_rows(
        &mut self,
        rows: &RowTree,
        selectors: &[Choice<&Selector>],
    ) -> Result<(Packed, u64)> {
        let (parameters, reader) = (self.0.parameters().clone(), rows.reader());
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
                (self.0).choose_digits(selector, &lows, &highs, rows.scale(), &mut chosen);
                return Choices::Chosen(chosen);
            }
            let (mut low, high) = (whole(low), whole(high));
            self.0.cmux(selector, &mut low, &high);
            spare.push(high);
            Choices::Chosen(low)
        });
        Ok((Packed(whole(root).as_slice().into()), products))
    }

    fn gather(&mut self, digits: &[(usize, &PortableDigit)]) -> Result<Packed> {
        let mut words = vec![0; self.0.parameters().accumulator_len()];
        let (mask, bodies) = words.split_at_mut(self.0.parameters().mask_len());
        let widen = |half: u32| u64::from(half) << u32::BITS;
        match digits.first() {
            Some((
                _,
                PortableDigit::Fresh(FreshDigit {
                    mask: FreshMask::Seeded(seed),
                    ..
                }),
            )) => {
                Masks::new(*seed).fill(mask);
            }
            Some((_, PortableDigit::Stored(StoredDigit::Packed { mask: halves, .. }, _))) => {
                (mask.iter_mut().zip(&**halves)).for_each(|(word, &half)| *word = widen(half));
            }
            _ => return Err(needs_real_keys()),
        }
        for &(position, digit) in digits {
            bodies[position] = match digit {
                PortableDigit::Fresh(FreshDigit { body, .. })
                | PortableDigit::Stored(StoredDigit::Packed { body, .. }, _) => widen(*body),
                _ => return Err(needs_real_keys()),
            };
        }
        Ok(Packed(words))
    }

    fn pack(&mut self, digits: &[(usize, &CpuDigit)]) -> Result<Packed> {
        let whole: Vec<_> = digits.iter().map(|(_, digit)| digit.widen()).collect();
        let placed: Vec<_> = digits.iter().map(|&(at, _)| at).zip(&whole).collect();
        Ok(Packed(self.0.pack_digits(&placed).as_slice().into()))
    }

    fn packed_network(
        &mut self,
        network: Network<'_>,
        selectors: &[Choice<&Selector>],
        inputs: &[Input<'_, CpuDigit>],
    ) -> Result<Extracted<PortableDigit>> {
        let (mask_len, failure) = (self.0.parameters().mask_len(), RefCell::new(None));
        let embed = |worker: &mut Self, input: usize| match inputs[input] {
            Input::Digit(digit) => worker.embed(digit),
            Input::Packed(packed) => worker.accumulator(packed).unwrap_or_else(|error| {
                failure.replace(Some(error));
                worker.polynomial(std::iter::empty())
            }),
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
        let made = walk_with(self, network, selectors, embed, extract);
        failure.take().map_or(Ok(made), Err)
    }

    fn addend(&mut self, rotation: &Accumulator, width: u8) -> Result<Addend> {
        let digit = RotatedDigit::new(self.0.parameters(), rotation, width);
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
        let mut sum = (self.0).wide_sum(layout, bias, &mut terms.collect::<Result<Vec<_>>>()?);
        for share in shares {
            (sum.iter_mut().zip(widen(share)?)).for_each(|(all, one)| all.add_multiple(1, &one));
        }
        Ok(Windows::Encrypted(sum.iter().map(CpuDigit::from).collect()))
    }

    fn next_digit(
        &mut self,
        step: &ReadStep,
        sum: &Windows,
        lower: Option<&Packed>,
    ) -> Result<CpuDigit> {
        let next = self.reader(step, lower)?.next_digit(&widen(sum)?);
        let (digit, _) = next.ok_or_else(|| Error::Backend("a sum has no digit left".into()))?;
        Ok(CpuDigit::from(&digit))
    }

    fn read_digit(
        &mut self,
        step: &ReadStep,
        _: &Windows,
        lower: Option<&Packed>,
        rotation: &Accumulator,
    ) -> Result<(Extracted<CpuDigit>, Packed)> {
        let mut reader = self.reader(step, lower)?;
        let digits = self.0.read_digit(&mut reader, rotation);
        let made = Extracted {
            digits: digits.iter().map(CpuDigit::from).collect(),
            external_products: step.width().into(),
        };
        Ok((made, Packed(reader.state().1.as_slice().into())))
    }
}

impl CpuWorker {
    fn accumulator(&self, packed: &Packed) -> Result<Accumulator> {
        let accumulator = Accumulator::from_words(self.0.parameters(), packed.0.clone());
        accumulator.ok_or_else(|| Error::Backend("an accumulator has the wrong size".into()))
    }

    fn reader(&self, step: &ReadStep, lower: Option<&Packed>) -> Result<WideReader> {
        let (layout, is_signed) = (step.form.layout.clone(), step.form.is_signed);
        let reader = WideReader::new(self.0.parameters(), layout, step.word_width, is_signed);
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
