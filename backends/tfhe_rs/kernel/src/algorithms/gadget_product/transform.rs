//! Moves a matrix to the Fourier domain, in the order that a product reads it.

use std::iter::zip;

use bytemuck::cast_slice_mut;

use super::sweeps::Workspace;
use crate::entities::{Pair, Shape};
use crate::math::fourier::tail::{Tail, tiles_mut};
use crate::math::fourier::{Complex, head, middle};
use crate::math::vector::{Job, Vector};

/// Like a product, it takes one tile of every spectrum through the tail at a time. So it
/// writes `output` from front to back, having fetched it during the earlier passes.
pub(super) struct Transform<'a, 'b> {
    pub workspace: &'a mut Workspace<'b>,
    pub shape: Shape,
    /// By level from the lowest up, then row, then column.
    pub polynomials: &'a [u64],
    pub output: &'a mut [f64],
    /// Exactly one tile for each polynomial.
    pub scratch: &'a mut [f64],
}

impl Job for Transform<'_, '_> {
    #[inline(always)]
    fn run<V: Vector<L>, const L: usize>(self) {
        let (plan, pitch, mut prefetcher) = self.workspace.copies();
        let (shape, levels) = (self.shape, self.shape.gadget.levels);
        let spectra: &mut [Complex<V, L>] = cast_slice_mut(self.workspace.spectra);
        for (index, polynomial) in self.polynomials.chunks_exact(plan.size).enumerate() {
            let (column, index) = (index % shape.columns, index / shape.columns);
            let (row, level) = (index % shape.rows, index / shape.rows);
            let place = (row * levels + levels - 1 - level) * shape.columns + column;
            let spectrum = &mut spectra[place * pitch / (2 * L)..][..plan.size / (2 * L)];
            head::forward(
                spectrum,
                polynomial,
                2.0 / plan.size as f64,
                &mut prefetcher,
            );
            middle::forward(plan, spectrum, &mut prefetcher);
        }

        let tiles = tiles_mut::<V, L>(self.workspace.spectra);
        let finished = tiles_mut::<V, L>(self.scratch);
        let entries: &mut [Pair<V, L>] = cast_slice_mut(self.output);
        for (place, entries) in entries.chunks_exact_mut(finished.len() * L / 2).enumerate() {
            let tail = Tail::new(plan, place);
            tail.forward(
                finished,
                &tiles[place..],
                pitch / (2 * L * L),
                &mut prefetcher,
            );
            for (pair, entries) in entries.chunks_exact_mut(finished.len()).enumerate() {
                for (entry, tile) in zip(entries, &*finished) {
                    *entry = tile.as_chunks().0[pair];
                }
            }
        }
    }
}
