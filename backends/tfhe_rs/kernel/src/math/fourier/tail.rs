//! The last two passes, on a tile that stays in registers. The first leaves one
//! factor in each vector, and a transposition gives each factor a lane instead.

use std::slice::ChunksExact;

use super::{Complex, Plan};
use crate::math::vector::Vector;

/// L vectors in a row.
pub(crate) type Tile<V, const L: usize> = [Complex<V, L>; L];

#[inline(always)]
pub(crate) fn tiles<V: Vector<L>, const L: usize>(spectra: &[f64]) -> &[Tile<V, L>] {
    bytemuck::cast_slice(spectra).as_chunks().0
}

#[inline(always)]
pub(crate) fn tiles_mut<V: Vector<L>, const L: usize>(spectra: &mut [f64]) -> &mut [Tile<V, L>] {
    bytemuck::cast_slice_mut(spectra).as_chunks_mut().0
}

/// The roots of each tile, for [`forward`] and [`backward`].
#[inline(always)]
pub(crate) fn powers<V: Vector<L>, const L: usize>(plan: &Plan) -> ChunksExact<'_, Complex<V, L>> {
    bytemuck::cast_slice(&plan.tail_powers).chunks_exact(2 * (L - 1))
}

#[inline(always)]
pub(crate) fn forward<V: Vector<L>, const L: usize>(
    tile: Tile<V, L>,
    powers: &[Complex<V, L>],
) -> Tile<V, L> {
    let (shared, by_lane) = powers.split_at(L - 1);
    Complex::evaluate(Complex::transpose(Complex::evaluate(tile, shared)), by_lane)
}

#[inline(always)]
pub(crate) fn backward<V: Vector<L>, const L: usize>(
    tile: Tile<V, L>,
    powers: &[Complex<V, L>],
) -> Tile<V, L> {
    let (shared, by_lane) = powers.split_at(L - 1);
    Complex::interpolate(
        Complex::transpose(Complex::interpolate(tile, by_lane)),
        shared,
    )
}
