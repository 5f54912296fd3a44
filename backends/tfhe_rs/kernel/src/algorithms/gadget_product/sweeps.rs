//! A product's three sweeps, each over pieces that fit the first-level cache.

use std::iter::zip;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use crate::Gadget;
use crate::entities::{GadgetMatrix, Pair};
use crate::math::fourier::tail::{Tail, Tile, tiles_mut};
use crate::math::fourier::{Complex, Plan, head, middle};
use crate::math::memory::Prefetcher;
use crate::math::vector::{Job, Vector};

/// What the sweeps share.
pub(super) struct Workspace<'a> {
    pub plan: &'a Plan,
    pub spectra: &'a mut [f64],
    /// The distance from one spectrum to the next, in doubles.
    pub pitch: usize,
    pub prefetcher: Prefetcher,
}

impl<'a> Workspace<'a> {
    /// A sweep works on copies of these, so that the prefetcher can stay in registers.
    #[inline(always)]
    pub fn copies(&self) -> (&'a Plan, usize, Prefetcher) {
        (self.plan, self.pitch, self.prefetcher)
    }
}

/// How often the sweeps step the prefetcher, on so many torus polynomials and spectra.
pub(super) fn prefetch_steps(plan: &Plan, polynomials: usize, spectra: usize) -> usize {
    polynomials * head::steps(plan) + spectra * (middle::steps(plan) + plan.tile_steps())
}

/// How many more steps a hurried [`Multiply`] takes.
pub(super) fn hurried_steps(plan: &Plan, terms: usize, columns: usize) -> usize {
    let lanes = plan.instructions.lanes();
    plan.tiles() * lanes / 2 * terms * columns.div_ceil(3) * Prefetcher::steps_for(4 * lanes)
}

/// Takes the terms of each polynomial through the head and the middle.
pub(super) struct Decompose<'a, 'b> {
    pub workspace: &'a mut Workspace<'b>,
    pub inputs: &'a [u64],
    pub gadget: Gadget,
}

impl Job for Decompose<'_, '_> {
    #[inline(always)]
    fn run<V: Vector<L>, const L: usize>(self) {
        let (plan, pitch, mut prefetcher) = self.workspace.copies();
        let spectra: &mut [Complex<V, L>] = cast_slice_mut(self.workspace.spectra);
        let pitch = pitch / (2 * L);
        for (levels, polynomial) in zip(
            spectra.chunks_exact_mut(self.gadget.levels * pitch),
            self.inputs.chunks_exact(plan.size),
        ) {
            head::decompose(levels, pitch, polynomial, self.gadget, &mut prefetcher);
            for spectrum in levels.chunks_exact_mut(pitch) {
                middle::forward(plan, spectrum, &mut prefetcher);
            }
        }
        self.workspace.prefetcher = prefetcher;
    }
}

/// Takes one tile of every term through the tail, the matrix and the inverse
/// tail. It reads the matrix once, from front to back.
pub(super) struct Multiply<'a, 'b> {
    pub workspace: &'a mut Workspace<'b>,
    pub matrix: GadgetMatrix<'a>,
    /// The number of rows of inputs.
    pub count: usize,
    /// The lowest levels of the last row that meet no term.
    pub unused_levels: usize,
    /// Whether to prefetch during the multiplications too, which slows them.
    pub is_hurried: bool,
    /// Exactly one tile for each product and each term.
    pub scratch: &'a mut [f64],
}

impl Job for Multiply<'_, '_> {
    #[inline(always)]
    fn run<V: Vector<L>, const L: usize>(self) {
        let (plan, pitch, mut prefetcher) = self.workspace.copies();
        let tiles = tiles_mut::<V, L>(self.workspace.spectra);
        let pitch = pitch / (2 * L * L);
        let (shape, columns) = (self.matrix.shape, self.matrix.shape.columns);
        let (products, terms) = tiles_mut::<V, L>(self.scratch).split_at_mut(self.count * columns);
        let terms_each = terms.len() / self.count;
        let used = shape.terms() - self.unused_levels;
        let mut rest: &[Pair<V, L>] = cast_slice(self.matrix.spectra);

        for place in 0..plan.tiles() {
            let tail = Tail::new(plan, place);
            tail.forward(terms, &tiles[place..], pitch, &mut prefetcher);
            for pair in 0..L / 2 {
                let entries;
                (entries, rest) = rest.split_at(shape.terms() * columns);
                for row in 0..self.count {
                    let block = Block {
                        terms: &terms[row * terms_each..][..terms_each],
                        pair,
                        // The first rows of the matrix may have met only zeros.
                        entries: &entries[(used - terms_each) * columns..used * columns],
                    };
                    let products = &mut products[row * columns..][..columns];
                    match self.is_hurried {
                        true => block.multiply(
                            products,
                            #[inline(always)]
                            || prefetcher.keep_up_with(4 * L),
                            #[inline(always)]
                            |product, sums| *product = sums,
                        ),
                        false => block.multiply(
                            products,
                            #[inline(always)]
                            || (),
                            #[inline(always)]
                            |product, sums| *product = sums,
                        ),
                    }
                }
            }
            tail.backward(&mut tiles[place..], products, pitch, &mut prefetcher);
        }
        self.workspace.prefetcher = prefetcher;
    }
}

/// One pair of vectors of each term of a row, and of each entry of the matrix.
pub(super) struct Block<'a, V, const L: usize> {
    pub terms: &'a [Tile<V, L>],
    pub pair: usize,
    pub entries: &'a [Pair<V, L>],
}

impl<V: Vector<L>, const L: usize> Block<'_, V, L> {
    /// Hands `store` this pair of each of `products`, with the sum of its column.
    ///
    /// The sums of three columns fill AVX2's registers, and those of one are too
    /// few to hide an FMA's latency.
    #[inline(always)]
    pub fn multiply(
        &self,
        products: &mut [Tile<V, L>],
        mut each_term: impl FnMut(),
        store: impl Fn(&mut Pair<V, L>, Pair<V, L>),
    ) {
        let mut column = 0;
        while column < products.len() {
            column += match products.len() - column {
                1 => self.multiply_columns::<1>(products, column, &mut each_term, &store),
                2 | 4 => self.multiply_columns::<2>(products, column, &mut each_term, &store),
                _ => self.multiply_columns::<3>(products, column, &mut each_term, &store),
            };
        }
    }

    /// Writes C of `products`, from `first` on, and returns C.
    #[inline(always)]
    #[allow(unsafe_code)]
    fn multiply_columns<const C: usize>(
        &self,
        products: &mut [Tile<V, L>],
        first: usize,
        each_term: &mut impl FnMut(),
        store: &impl Fn(&mut Pair<V, L>, Pair<V, L>),
    ) -> usize {
        let columns = products.len();
        assert!(first + C <= columns && self.entries.len() == self.terms.len() * columns);
        let mut sums = [[Complex::zeroed(); 2]; C];
        for (row, term) in self.terms.iter().enumerate() {
            each_term();
            for vector in 0..2 {
                let term = term[2 * self.pair + vector];
                for (column, sum) in sums.iter_mut().enumerate() {
                    let place = row * columns + first + column;
                    // SAFETY: the assertion covers every row and these columns.
                    let entry = unsafe { self.entries.get_unchecked(place) };
                    sum[vector] = sum[vector].plus_product(term, entry[vector]);
                }
            }
        }
        for (column, sum) in sums.into_iter().enumerate() {
            store(
                &mut products[first + column].as_chunks_mut().0[self.pair],
                sum,
            );
        }
        C
    }
}

/// Takes each product back through the middle and the head, into its sum.
pub(super) struct Recompose<'a, 'b> {
    pub workspace: &'a mut Workspace<'b>,
    pub sums: &'a mut [u64],
}

impl Job for Recompose<'_, '_> {
    #[inline(always)]
    fn run<V: Vector<L>, const L: usize>(self) {
        let (plan, pitch, mut prefetcher) = self.workspace.copies();
        let spectra: &mut [Complex<V, L>] = cast_slice_mut(self.workspace.spectra);
        for (sum, spectrum) in zip(
            self.sums.chunks_exact_mut(plan.size),
            spectra.chunks_exact_mut(pitch / (2 * L)),
        ) {
            middle::backward(plan, spectrum, &mut prefetcher);
            head::add_backward(sum, spectrum, &mut prefetcher);
        }
    }
}
