//! The product of a row of torus polynomials with a [`GadgetMatrix`]. Nearly
//! all of the kernel's time is spent here.
//!
//! It takes three sweeps, each of which works within the first-level cache:
//! 1. [`Decompose`] takes each polynomial through the head and the middle.
//! 2. [`Multiply`] takes one tile of every term through the tail, the matrix and
//!    the inverse tail. It reads the matrix once, from front to back.
//! 3. [`Recompose`] takes each product back through the middle and the head.

use std::iter::zip;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use zeroize::Zeroize;

use crate::InstructionSet;
use crate::entities::{GadgetMatrices, GadgetMatrix, Pair, Shape};
use crate::math::fourier::tail::{Tail, Tile};
use crate::math::fourier::{Complex, Plan, head, middle, tail};
use crate::math::memory::{Buffer, Prefetcher};
use crate::math::vector::{Job, Vector};

/// The scratch space of gadget products, which grows to fit the largest so far.
pub(crate) struct Multiplier {
    plan: Plan,
    /// The terms, until the products take their place.
    spectra: Buffer<f64>,
    /// One tile of each term, and of each product.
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

    /// `sum` += `input` × `matrix`. Meanwhile it fetches `upcoming` from memory,
    /// or, if that is empty, `matrix` itself.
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
        let input = skip_zeros(input, plan.size);
        if input.is_empty() {
            return;
        }
        let terms = input.len() / plan.size * shape.gadget.levels;

        // A spare tile keeps the spectra from competing for the same cache sets.
        let tile_len = plan.size / plan.tiles();
        let pitch = plan.size + tile_len;
        self.spectra
            .reserve(shape.terms().max(shape.columns) * pitch);
        self.tiles
            .reserve((shape.terms() + shape.columns) * tile_len);

        let steps = (input.len() / plan.size + shape.columns) * head::steps(plan)
            + (terms + shape.columns) * (middle::steps(plan) + plan.tiles());
        let prefetcher = match upcoming {
            // This pace keeps ahead of the second sweep.
            [] => Prefetcher::new(matrix.spectra, steps * 2 / 3),
            _ => Prefetcher::new(upcoming, steps),
        };
        let mut sweep = Sweep {
            plan,
            spectra: &mut self.spectra,
            pitch,
            prefetcher,
        };
        let tiles = &mut self.tiles[..(terms + shape.columns) * tile_len];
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

/// What follows the leading polynomials of zeros.
fn skip_zeros(polynomials: &[u64], size: usize) -> &[u64] {
    let is_zero = |words: &[u64; 64]| words.iter().fold(0, |bits, word| bits | word) == 0;
    let chunks = polynomials.as_chunks().0.iter();
    let zeros = 64 * chunks.take_while(|words| is_zero(words)).count();
    &polynomials[zeros / size * size..]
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
        let Self(sweep, GadgetMatrix { shape, spectra, .. }, scratch) = self;
        let (pitch, mut prefetcher) = (sweep.pitch / (2 * L * L), sweep.prefetcher);
        let tiles = tail::tiles_mut::<V, L>(sweep.spectra);
        let (products, terms) = tail::tiles_mut::<V, L>(scratch).split_at_mut(shape.columns);
        let mut entries: &[Pair<V, L>] = cast_slice(spectra);
        let skipped = (shape.terms() - terms.len()) * shape.columns;

        for place in 0..sweep.plan.tiles() {
            let tail = Tail::new(sweep.plan, place);
            tail.forward(terms, &tiles[place..], pitch, &mut prefetcher);
            for pair in 0..L / 2 {
                let block;
                (block, entries) = entries.split_at(shape.terms() * shape.columns);
                let block = Block {
                    terms,
                    pair,
                    entries: &block[skipped..],
                };
                let mut column = 0;
                while column < shape.columns {
                    column += match shape.columns - column {
                        1 => block.multiply::<1>(products, column),
                        2 | 4 => block.multiply::<2>(products, column),
                        _ => block.multiply::<3>(products, column),
                    };
                }
            }
            tail.backward(&mut tiles[place..], products, pitch, &mut prefetcher);
        }
        sweep.prefetcher = prefetcher;
    }
}

/// One pair of vectors of every term, and of every entry of the matrix.
struct Block<'a, V, const L: usize> {
    terms: &'a [Tile<V, L>],
    pair: usize,
    entries: &'a [Pair<V, L>],
}

impl<V: Vector<L>, const L: usize> Block<'_, V, L> {
    /// Writes the C of `products` from `first` on, and returns C. With three, the
    /// sums fill AVX2's registers.
    #[inline(always)]
    #[allow(unsafe_code)]
    fn multiply<const C: usize>(&self, products: &mut [Tile<V, L>], first: usize) -> usize {
        let columns = products.len();
        assert!(first + C <= columns && self.entries.len() == self.terms.len() * columns);
        let mut sums = [[Complex::zeroed(); 2]; C];
        for (row, term) in self.terms.iter().enumerate() {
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
            products[first + column].as_chunks_mut().0[self.pair] = sum;
        }
        C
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
