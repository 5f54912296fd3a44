//! The last two passes, of radix L, on one tile. The first leaves one factor in
//! each vector, and a transposition gives each factor a lane instead.
//!
//! A product runs each pass over the same tile of all its spectra, so the roots
//! stay in registers. Both passes in one loop would be a chain too long for the
//! processor to overlap with the next.

use std::iter::zip;

use super::{Complex, Plan};
use crate::math::memory::Prefetcher;
use crate::math::vector::Vector;

/// L vectors in a row.
pub(crate) type Tile<V, const L: usize> = [Complex<V, L>; L];

#[inline(always)]
pub(crate) fn tiles_mut<V: Vector<L>, const L: usize>(spectra: &mut [f64]) -> &mut [Tile<V, L>] {
    bytemuck::cast_slice_mut(spectra).as_chunks_mut().0
}

/// The roots of one tile's passes.
#[derive(Clone, Copy)]
pub(crate) struct Tail<'a, V, const L: usize> {
    shared: &'a [[f64; 2]],
    by_lane: &'a [Complex<V, L>],
}

impl<'a, V: Vector<L>, const L: usize> Tail<'a, V, L> {
    /// That of the tile at `place` in a spectrum.
    #[inline(always)]
    pub fn new(plan: &'a Plan, place: usize) -> Self {
        let range = place * (L - 1)..(place + 1) * (L - 1);
        Self {
            shared: &plan.tile_powers[range.clone()],
            by_lane: &bytemuck::cast_slice(&plan.lane_powers)[range],
        }
    }

    /// Fills `outputs` from tiles that lie `pitch` apart.
    #[inline(always)]
    pub fn forward(
        self,
        outputs: &mut [Tile<V, L>],
        inputs: &[Tile<V, L>],
        pitch: usize,
        prefetcher: &mut Prefetcher,
    ) {
        let powers = Complex::splat_all(self.shared);
        for (index, output) in outputs.iter_mut().enumerate() {
            *output = Complex::evaluate(inputs[index * pitch], powers);
        }
        let powers = self.lane_powers();
        for output in outputs {
            *output = Complex::evaluate(Complex::transpose(*output), powers);
            prefetcher.keep_up_with(L * L);
        }
    }

    /// The inverse of [`Self::forward`], which spoils `inputs`.
    #[inline(always)]
    pub fn backward(
        self,
        outputs: &mut [Tile<V, L>],
        inputs: &mut [Tile<V, L>],
        pitch: usize,
        prefetcher: &mut Prefetcher,
    ) {
        let powers = self.lane_powers();
        for input in &mut *inputs {
            *input = Complex::interpolate(*input, powers);
        }
        let powers = Complex::splat_all(self.shared);
        for (index, &input) in inputs.iter().enumerate() {
            outputs[index * pitch] = Complex::interpolate(Complex::transpose(input), powers);
            prefetcher.keep_up_with(L * L);
        }
    }

    #[inline(always)]
    fn lane_powers(self) -> Tile<V, L> {
        let mut powers = [self.by_lane[0]; L];
        for (power, &stored) in zip(&mut powers, &self.by_lane[..L - 1]) {
            *power = stored;
        }
        powers
    }
}
