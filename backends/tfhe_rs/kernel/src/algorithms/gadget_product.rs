//! The product of a row of torus polynomials with a [`GadgetMatrix`]. Nearly
//! all of the kernel's time is spent here.
//!
//! It takes three sweeps, each of which works within the first-level cache:
//! 1. [`Decompose`] takes each polynomial through the head and the middle.
//! 2. [`Multiply`] takes one tile of every term through the tail, the matrix and
//!    the inverse tail. It reads the matrix once, from front to back.
//! 3. [`Recompose`] takes each product back through the middle and the head.

use std::iter::zip;

use bytemuck::{Zeroable, cast_slice_mut};
use zeroize::Zeroize;

use crate::InstructionSet;
use crate::entities::{GadgetMatrices, GadgetMatrix, Shape};
use crate::math::fourier::{Complex, Plan, head, middle, tail};
use crate::math::memory::{Buffer, Prefetcher};
use crate::math::vector::{Job, Vector};

/// The scratch space of gadget products, which grows to fit the largest so far.
pub(crate) struct Multiplier {
    plan: Plan,
    /// The terms, until the products take their place.
    spectra: Buffer<f64>,
    /// One tile of each term.
    tiles: Buffer<f64>,
}

impl Multiplier {
    pub fn new(polynomial_size: usize, instructions: InstructionSet) -> Self {
        Self {
            plan: Plan::new(polynomial_size, instructions),
            spectra: Buffer::zeroed(polynomial_size),
            tiles: Buffer::zeroed(0),
        }
    }

    pub fn instructions(&self) -> InstructionSet {
        self.plan.instructions
    }

    pub fn polynomial_size(&self) -> usize {
        self.plan.size
    }

    /// One matrix, from polynomials in the order of [`GadgetMatrices::set`].
    pub fn transform(&mut self, shape: Shape, polynomials: &[u64]) -> GadgetMatrices {
        let mut matrix = GadgetMatrices::zeroed(1, shape, &self.plan);
        matrix.set(0, polynomials, &self.plan, &mut self.spectra);
        matrix
    }

    /// `sum` += `input` × `matrix`. Meanwhile it fetches `upcoming` from memory.
    ///
    /// Polynomials of zeros at the front of `input` cost nothing, which makes a
    /// choice between public accumulators cheap.
    pub fn add_product(
        &mut self,
        sum: &mut [u64],
        input: &[u64],
        matrix: GadgetMatrix<'_>,
        upcoming: &[f64],
    ) {
        let (plan, shape) = (&self.plan, matrix.shape);
        assert!(
            input.len() == shape.rows * plan.size && sum.len() == shape.columns * plan.size,
            "operands of different parameter sets"
        );
        assert_eq!(matrix.instructions, plan.instructions);
        let Some(first) = input.iter().position(|&coefficient| coefficient != 0) else {
            return;
        };
        let input = &input[first / plan.size * plan.size..];
        let terms = input.len() / plan.size * shape.gadget.levels;

        // A spare tile keeps the spectra from competing for the same cache sets.
        let tile_len = plan.size / plan.tiles();
        let pitch = plan.size + tile_len;
        self.spectra
            .reserve(shape.terms().max(shape.columns) * pitch);
        self.tiles.reserve(shape.terms() * tile_len);

        let transform_steps = head::steps(plan) + middle::steps(plan) + 2 * plan.tiles();
        let steps =
            (terms + shape.columns) * transform_steps + terms * shape.columns * plan.tiles();
        // Even a prefetch of nothing should stay on a page that is mapped.
        let prefetcher = match upcoming {
            [] => Prefetcher::new(&self.spectra[..0], steps),
            _ => Prefetcher::new(upcoming, steps),
        };
        let mut sweep = Sweep {
            plan,
            spectra: &mut self.spectra,
            pitch,
            prefetcher,
        };
        let tiles = &mut self.tiles[..terms * tile_len];
        plan.instructions
            .dispatch(Decompose(&mut sweep, input, shape));
        plan.instructions
            .dispatch(Multiply(&mut sweep, matrix, tiles));
        plan.instructions.dispatch(Recompose(&mut sweep, sum));
    }

    /// Erases what the last product left behind.
    pub fn wipe(&mut self) {
        self.spectra.iter_mut().zeroize();
        self.tiles.iter_mut().zeroize();
    }
}

/// What the three sweeps share.
struct Sweep<'a> {
    plan: &'a Plan,
    spectra: &'a mut [f64],
    /// The distance from one spectrum to the next, in doubles.
    pitch: usize,
    prefetcher: Prefetcher,
}

struct Decompose<'a, 'b>(&'a mut Sweep<'b>, &'a [u64], Shape);

impl Job for Decompose<'_, '_> {
    #[inline(always)]
    fn run<V: Vector<L>, const L: usize>(self) {
        let Self(sweep, input, Shape { gadget, .. }) = self;
        let (plan, pitch, mut prefetcher) = (sweep.plan, sweep.pitch / (2 * L), sweep.prefetcher);
        let spectra: &mut [Complex<V, L>] = cast_slice_mut(sweep.spectra);
        for (levels, polynomial) in zip(
            spectra.chunks_exact_mut(gadget.levels * pitch),
            input.chunks_exact(plan.size),
        ) {
            head::decompose(levels, pitch, polynomial, gadget, &mut prefetcher);
            for spectrum in levels.chunks_exact_mut(pitch) {
                middle::forward(plan, spectrum, &mut prefetcher);
            }
        }
        sweep.prefetcher = prefetcher;
    }
}

struct Multiply<'a, 'b>(&'a mut Sweep<'b>, GadgetMatrix<'a>, &'a mut [f64]);

impl Job for Multiply<'_, '_> {
    #[inline(always)]
    fn run<V: Vector<L>, const L: usize>(self) {
        let Self(sweep, GadgetMatrix { shape, spectra, .. }, terms) = self;
        let (pitch, mut prefetcher) = (sweep.pitch / (2 * L * L), sweep.prefetcher);
        let tiles = tail::tiles_mut::<V, L>(sweep.spectra);
        let terms = tail::tiles_mut::<V, L>(terms);
        let mut entries = tail::tiles::<V, L>(spectra);
        let skipped = shape.terms() - terms.len();

        for (place, powers) in tail::powers(sweep.plan).enumerate() {
            for (index, term) in terms.iter_mut().enumerate() {
                prefetcher.step();
                *term = tail::forward(tiles[index * pitch + place], powers);
                prefetcher.step();
            }
            for index in 0..shape.columns {
                let column;
                (column, entries) = entries.split_at(shape.terms());
                let mut product = [Complex::zeroed(); L];
                for (term, entry) in zip(&*terms, &column[skipped..]) {
                    for vector in 0..L {
                        product[vector] = product[vector].plus_product(term[vector], entry[vector]);
                    }
                    prefetcher.step();
                }
                prefetcher.step();
                tiles[index * pitch + place] = tail::backward(product, powers);
                prefetcher.step();
            }
        }
        sweep.prefetcher = prefetcher;
    }
}

struct Recompose<'a, 'b>(&'a mut Sweep<'b>, &'a mut [u64]);

impl Job for Recompose<'_, '_> {
    #[inline(always)]
    fn run<V: Vector<L>, const L: usize>(self) {
        let Self(sweep, sums) = self;
        let (plan, mut prefetcher) = (sweep.plan, sweep.prefetcher);
        let spectra: &mut [Complex<V, L>] = cast_slice_mut(sweep.spectra);
        for (sum, spectrum) in zip(
            sums.chunks_exact_mut(plan.size),
            spectra.chunks_exact_mut(sweep.pitch / (2 * L)),
        ) {
            middle::backward(plan, spectrum, &mut prefetcher);
            head::add_backward(sum, spectrum, &mut prefetcher);
        }
    }
}
