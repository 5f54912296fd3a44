//! One step of a blind rotation under a block binary key.
//!
//! At most one bit of a block is set, so the step adds Σ (X^aᵢ − 1) · bitᵢ · accumulator.
//! The powers of X are applied to the spectra, so that the block's products share one
//! decomposition and one inverse transform.

use std::iter::zip;

use bytemuck::cast_slice;

use super::Multiplier;
use super::sweeps::{self, Block, Decompose, Recompose, Workspace};
use crate::entities::{GadgetMatrix, Pair};
use crate::math::fourier::tail::{Tail, tiles_mut};
use crate::math::fourier::{Complex, Monomials};
use crate::math::memory::Prefetcher;
use crate::math::vector::{Job, Vector};

/// The bits of a block.
pub(crate) const BLOCK_SIZE: usize = 3;

impl Multiplier {
    /// Multiplies each of `accumulators` by X to that one of its `exponents` whose selector
    /// is set, if one is. Meanwhile it fetches `upcoming` from memory.
    pub fn rotate_by_block(
        &mut self,
        accumulators: &mut [u64],
        exponents: &[[u32; BLOCK_SIZE]],
        selectors: [GadgetMatrix<'_>; BLOCK_SIZE],
        upcoming: &[f64],
    ) {
        let (plan, shape) = (&self.plan, selectors[0].shape);
        let monomials = self.monomials.get_or_insert_with(|| Monomials::new(plan));
        let products = exponents.len() * shape.columns;
        let terms = exponents.len() * shape.terms();
        assert!(accumulators.len() == products * plan.size && shape.rows == shape.columns);
        assert_eq!(selectors[0].instructions, plan.instructions);

        let tile_len = plan.size / plan.tiles();
        let pitch = plan.size + tile_len;
        self.spectra.reserve(terms * pitch);
        self.tiles.reserve((products + terms) * tile_len);
        let mut steps = sweeps::prefetch_steps(plan, 2 * products, terms + products);
        let is_hurried = upcoming.len() >= exponents.len() * selectors[0].spectra.len();
        if is_hurried {
            steps += BLOCK_SIZE * sweeps::hurried_steps(plan, terms, shape.columns);
        }
        let workspace = &mut Workspace {
            plan,
            spectra: &mut self.spectra,
            pitch,
            prefetcher: Prefetcher::new(upcoming, steps),
        };
        plan.instructions.dispatch(Decompose {
            workspace,
            inputs: accumulators,
            gadget: shape.gadget,
        });
        plan.instructions.dispatch(MultiplyBlock {
            workspace,
            selectors,
            exponents,
            monomials,
            is_hurried,
            scratch: &mut self.tiles[..(products + terms) * tile_len],
        });
        plan.instructions.dispatch(Recompose {
            workspace,
            sums: accumulators,
        });
    }
}

/// What [`sweeps::Multiply`] is to one matrix.
struct MultiplyBlock<'a, 'b> {
    workspace: &'a mut Workspace<'b>,
    selectors: [GadgetMatrix<'a>; BLOCK_SIZE],
    exponents: &'a [[u32; BLOCK_SIZE]],
    monomials: &'a Monomials,
    is_hurried: bool,
    scratch: &'a mut [f64],
}

impl Job for MultiplyBlock<'_, '_> {
    #[inline(always)]
    fn run<V: Vector<L>, const L: usize>(self) {
        let (plan, pitch, mut prefetcher) = self.workspace.copies();
        let tiles = tiles_mut::<V, L>(self.workspace.spectra);
        let pitch = pitch / (2 * L * L);
        let shape = self.selectors[0].shape;
        let (products, terms) =
            tiles_mut::<V, L>(self.scratch).split_at_mut(self.exponents.len() * shape.columns);
        let pair_len = shape.terms() * shape.columns;
        let minus_one = Complex::new(V::splat(-1.0), V::zeroed());

        for place in 0..plan.tiles() {
            let tail = Tail::new(plan, place);
            tail.forward(terms, &tiles[place..], pitch, &mut prefetcher);
            for (bit, selector) in self.selectors.iter().enumerate() {
                let all: &[Pair<V, L>] = cast_slice(selector.spectra);
                for pair in 0..L / 2 {
                    let entries = &all[(place * L / 2 + pair) * pair_len..][..pair_len];
                    for (row, exponents) in self.exponents.iter().enumerate() {
                        let (root, tile) = self.monomials.factors(exponents[bit] as usize, place);
                        let block = Block {
                            terms: &terms[row * shape.terms()..][..shape.terms()],
                            pair,
                            entries,
                        };
                        block.multiply(
                            &mut products[row * shape.columns..][..shape.columns],
                            #[inline(always)]
                            || {
                                if self.is_hurried {
                                    prefetcher.keep_up_with(4 * L);
                                }
                            },
                            #[inline(always)]
                            |product, sums| {
                                let powers = &tile.as_chunks::<2>().0[pair];
                                for (product, (sum, &power)) in zip(product, zip(sums, powers)) {
                                    let gain = minus_one.plus_product(root, power);
                                    *product = match bit {
                                        0 => sum.times(gain),
                                        _ => product.plus_product(sum, gain),
                                    };
                                }
                            },
                        );
                    }
                }
            }
            tail.backward(&mut tiles[place..], products, pitch, &mut prefetcher);
        }
        self.workspace.prefetcher = prefetcher;
    }
}
