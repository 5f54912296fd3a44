//! Packed lookups and wide sums in the clear.

use std::num::Wrapping;
use std::sync::Arc;

use scytale_client::lwe::WideLayout;

use super::{ClearAccumulator, ClearWorker, Polynomial, Torus, bit_of, garbage, to_torus};
use crate::backend::cmux::walk_with;
use crate::backend::{
    Accumulators, Addend, Choice, Extracted, Handle, Packed, PackedWorker, PartlyRead, ReadStep,
    RowTree, Term, TermDigit, Windows, reveal,
};
use crate::ciphertext::PortableDigit;
use crate::digit::{Phase, folded};
use crate::network::Network;
use crate::{Error, Result};

impl PackedWorker for ClearWorker {
    /// It reads only the leaf that is chosen.
    fn choose_rows(&mut self, rows: &RowTree, selectors: &[Choice]) -> Result<(Packed, u64)> {
        let bits = selectors.iter().map(bit_of).collect::<Result<Vec<_>>>()?;
        let (mut products, mut numerators) = (0, Vec::new());
        let leaf = rows.fold(std::convert::identity, |position, low, high| {
            products += u64::from(selectors[position].secret().is_some());
            if bits[position] { high } else { low }
        });
        rows.reader().read(leaf, &mut numerators);
        let phase = |numerator: &u8| Phase::new((*numerator).into(), rows.scale()).to_simulated();
        let phases = numerators.iter().map(phase).map(u64::from);
        Ok((Packed(phases.collect()), products))
    }

    fn gather(&mut self, digits: &[(usize, &PortableDigit)]) -> Result<Packed> {
        let filler = (0..self.polynomial_size).map(|at| garbage(0, at).0.into());
        let mut phases: Vec<u64> = filler.collect();
        for &(position, digit) in digits {
            phases[position] = digit.simulated_phase()?.into();
        }
        Ok(Packed(phases))
    }

    fn pack(&mut self, digits: &[(usize, &Handle)]) -> Result<Packed> {
        let mut phases = vec![0; self.polynomial_size];
        for &(position, digit) in digits {
            phases[position] = reveal::<Torus>(digit)?.0.into();
        }
        Ok(Packed(phases))
    }

    fn packed_network(
        &mut self,
        network: Network,
        selectors: &[Choice],
        inputs: &[Handle],
    ) -> Result<Extracted<PortableDigit>> {
        let embed = |worker: &mut Self, input: usize| match inputs[input].downcast_ref() {
            Some(Packed(phases)) => {
                let phases = phases.iter().map(|&phase| Wrapping(phase as u16));
                Ok(ClearAccumulator::new(Polynomial::Listed(phases.collect())))
            }
            None => Ok(worker.embed(reveal(&inputs[input])?)),
        };
        let extract = |worker: &mut Self, _, accumulator: &ClearAccumulator, position| {
            PortableDigit::Simulated(worker.extract(accumulator, position).0)
        };
        walk_with(self, network, selectors, embed, extract)
    }

    fn addend(&mut self, rotation: &Handle, width: u8) -> Result<Addend> {
        let value = folded(width, width).decode(*reveal(rotation)?);
        Ok(Addend::Simulated(value))
    }

    fn wide_sum(
        &mut self,
        _: &WideLayout,
        bias: u128,
        terms: &[Term<'_>],
        shares: &[&Windows],
    ) -> Result<Windows> {
        let mut sum = Wrapping(bias);
        for term in terms {
            let width = term.width;
            let value = match term.digit {
                TermDigit::Fresh(digit) => {
                    let phase = Phase::from_simulated(digit.simulated_phase()?, width, "fresh")?;
                    folded(width, width).decode(phase)
                }
                TermDigit::Rotated(Addend::Simulated(value)) => *value,
                TermDigit::Rotated(Addend::Encrypted(_)) => return Err(not_simulated()),
            };
            let sign = u128::from(term.is_signed) << (width - 1);
            let extended = (u128::from(value) ^ sign).wrapping_sub(sign);
            sum += extended.wrapping_mul(term.weight);
        }
        for share in shares {
            sum += value_of(share)?;
        }
        Ok(Windows::Simulated(sum.0))
    }

    fn next_digit(&mut self, step: &ReadStep, sum: PartlyRead) -> Result<Handle> {
        let bits = (value_of(sum.windows)? >> step.low_bit()) as u8;
        Ok(Arc::new(to_torus(Phase::new(bits.into(), step.width()))))
    }

    fn read_digit(
        &mut self,
        step: &ReadStep,
        sum: PartlyRead,
        _: &Handle,
    ) -> Result<(Extracted, Packed)> {
        let word = step.form.extend(value_of(sum.windows)?, step.word_width);
        let digits = step.word_digits().map(|(low, ty)| {
            let bits = (0..ty.width).map(|bit| u8::from(word.bit(low + u32::from(bit))) << bit);
            to_torus(ty.encode(bits.sum()))
        });
        let made = Extracted::new(digits, step.width().into());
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
