//! Packed lookups and wide sums in the clear.

use std::num::Wrapping;

use scytale_client::lwe::WideLayout;

use super::{ClearAccumulator, ClearWorker, Polynomial, Torus, garbage, to_torus};
use crate::backend::cmux::walk_with;
use crate::backend::{
    Accumulators, Addend, Choice, Extracted, Input, Packed, PackedWorker, ReadStep, RowTree, Term,
    TermDigit, Windows,
};
use crate::ciphertext::PortableDigit;
use crate::digit::{Phase, folded};
use crate::network::Network;
use crate::{Error, Result};

impl PackedWorker for ClearWorker {
    type Digit = Torus;
    type Selector = bool;
    type Rotation = Phase;

    /// It reads only the leaf that is chosen.
    fn choose_rows(
        &mut self,
        rows: &RowTree,
        selectors: &[Choice<&bool>],
    ) -> Result<(Packed, u64)> {
        let (mut products, mut numerators) = (0, Vec::new());
        let leaf = rows.fold(std::convert::identity, |position, low, high| {
            let (Choice::Public(bit) | Choice::Secret(&bit)) = selectors[position];
            products += u64::from(matches!(selectors[position], Choice::Secret(_)));
            if bit { high } else { low }
        });
        rows.reader().read(leaf, &mut numerators);
        let phase = |numerator: u8| {
            Phase::new(numerator.into(), rows.scale())
                .to_simulated()
                .into()
        };
        Ok((
            Packed(numerators.into_iter().map(phase).collect()),
            products,
        ))
    }

    fn gather(&mut self, digits: &[(usize, &PortableDigit)]) -> Result<Packed> {
        let filler = (0..self.polynomial_size).map(|at| garbage(0, at).0.into());
        let mut phases: Vec<u64> = filler.collect();
        for &(position, digit) in digits {
            phases[position] = digit.simulated_phase()?.into();
        }
        Ok(Packed(phases))
    }

    fn pack(&mut self, digits: &[(usize, &Torus)]) -> Result<Packed> {
        let mut phases = vec![0; self.polynomial_size];
        (digits.iter()).for_each(|&(position, digit)| phases[position] = digit.0.into());
        Ok(Packed(phases))
    }

    fn packed_network(
        &mut self,
        network: Network<'_>,
        selectors: &[Choice<&bool>],
        inputs: &[Input<'_, Torus>],
    ) -> Result<Extracted<PortableDigit>> {
        let embed = |worker: &mut Self, input: usize| match inputs[input] {
            Input::Digit(digit) => worker.embed(digit),
            Input::Packed(Packed(phases)) => {
                let phases = phases.iter().map(|&phase| Wrapping(phase as u16));
                ClearAccumulator::new(Polynomial::Listed(phases.collect()))
            }
        };
        let extract = |worker: &mut Self, _, accumulator: &ClearAccumulator, position| {
            PortableDigit::Simulated(worker.extract(accumulator, position).0)
        };
        Ok(walk_with(self, network, selectors, embed, extract))
    }

    fn addend(&mut self, phase: &Phase, width: u8) -> Result<Addend> {
        Ok(Addend::Simulated(folded(width, width).decode(*phase)))
    }

    fn wide_sum(
        &mut self,
        _: &WideLayout,
        bias: u128,
        terms: &[Term<'_>],
        shares: &[&Windows],
    ) -> Result<Windows> {
        let mut sum = Wrapping(bias);
        for &Term {
            digit,
            width,
            weight,
            is_signed,
        } in terms
        {
            let value = match digit {
                TermDigit::Fresh(digit) => {
                    let phase = Phase::from_simulated(digit.simulated_phase()?, width, "fresh")?;
                    folded(width, width).decode(phase)
                }
                TermDigit::Rotated(Addend::Simulated(value)) => *value,
                TermDigit::Rotated(Addend::Encrypted(_)) => return Err(not_simulated()),
            };
            let sign = u128::from(is_signed) << (width - 1);
            sum += (u128::from(value) ^ sign)
                .wrapping_sub(sign)
                .wrapping_mul(weight);
        }
        for share in shares {
            sum += value_of(share)?;
        }
        Ok(Windows::Simulated(sum.0))
    }

    fn next_digit(&mut self, step: &ReadStep, sum: &Windows, _: Option<&Packed>) -> Result<Torus> {
        let bits = (value_of(sum)? >> step.low_bit()) as u8;
        Ok(to_torus(Phase::new(bits.into(), step.width())))
    }

    fn read_digit(
        &mut self,
        step: &ReadStep,
        sum: &Windows,
        _: Option<&Packed>,
        _: &Phase,
    ) -> Result<(Extracted<Torus>, Packed)> {
        let word = step.form.extend(value_of(sum)?, step.word_width);
        let digits = step.word_digits().map(|(low, ty)| {
            let bits = (0..ty.width).map(|bit| u8::from(word.bit(low + u32::from(bit))) << bit);
            to_torus(ty.encode(bits.sum()))
        });
        let made = Extracted {
            digits: digits.collect(),
            external_products: step.width().into(),
        };
        Ok((made, Packed::default()))
    }
}

fn value_of(sum: &Windows) -> Result<u128> {
    match sum {
        Windows::Simulated(value) => Ok(*value),
        Windows::Encrypted(_) => Err(not_simulated()),
    }
}

fn not_simulated() -> Error {
    Error::Argument("a simulation cannot read an encrypted value".into())
}
