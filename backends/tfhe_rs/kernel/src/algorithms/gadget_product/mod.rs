//! The product of a row of torus polynomials with a [`GadgetMatrix`]. Nearly
//! all of the kernel's time is spent here, in the three [`sweeps`].

mod block_step;
mod sweeps;
mod transform;

use crate::entities::{GadgetMatrices, GadgetMatrix, Shape};
use crate::math::fourier::{Monomials, Plan};
use crate::math::memory::{Buffer, Prefetcher};
use crate::{Gadget, InstructionSet};
pub(crate) use block_step::BLOCK_SIZE;
use sweeps::{Decompose, Multiply, Recompose, Workspace};
use transform::Transform;

/// The scratch space of gadget products, which grows to fit the largest so far.
pub(crate) struct Multiplier {
    plan: Plan,
    /// The terms, until the products take their place.
    spectra: Buffer<f64>,
    /// One tile of each product, and of each term.
    tiles: Buffer<f64>,
    /// Made by the first rotation under a block binary key.
    monomials: Option<Monomials>,
}

impl Multiplier {
    pub fn new(polynomial_size: usize, instructions: InstructionSet) -> Self {
        Self {
            plan: Plan::new(polynomial_size, instructions),
            spectra: Buffer::zeroed(polynomial_size),
            tiles: Buffer::zeroed(0),
            monomials: None,
        }
    }

    pub fn instructions(&self) -> InstructionSet {
        self.plan.instructions
    }

    pub fn polynomial_size(&self) -> usize {
        self.plan.size
    }

    /// Room for matrices in `memory`.
    pub fn matrices(&self, shape: Shape, memory: Buffer<f64>) -> GadgetMatrices {
        GadgetMatrices::new(shape, &self.plan, memory)
    }

    /// One matrix, from polynomials in the order of [`Self::transform_into`].
    pub fn transform(&mut self, shape: Shape, polynomials: &[u64]) -> GadgetMatrices {
        let mut matrix = self.matrices(shape, Buffer::zeroed(polynomials.len()));
        self.transform_into(&mut matrix, 0, polynomials);
        matrix
    }

    /// Sets one of `matrices`. The polynomials run by level from the lowest up, then row,
    /// then column.
    pub fn transform_into(
        &mut self,
        matrices: &mut GadgetMatrices,
        index: usize,
        polynomials: &[u64],
    ) {
        let GadgetMatrix {
            shape,
            instructions,
            ..
        } = matrices.get(index);
        let (plan, output) = (&self.plan, matrices.spectra_mut(index));
        assert!(polynomials.len() == output.len() && plan.instructions == instructions);
        let (count, tile_len) = (polynomials.len() / plan.size, plan.size / plan.tiles());
        let pitch = plan.size + tile_len;
        self.spectra.reserve(count * pitch);
        self.tiles.reserve(count * tile_len);
        // This pace keeps ahead of the writing.
        let steps = sweeps::prefetch_steps(plan, count, count) * 9 / 10;
        plan.instructions.dispatch(Transform {
            workspace: &mut Workspace {
                plan,
                spectra: &mut self.spectra,
                pitch,
                prefetcher: Prefetcher::new(output, steps),
            },
            shape,
            polynomials,
            output,
            scratch: &mut self.tiles[..count * tile_len],
        });
    }

    /// `sums` += `inputs` × `matrix`, for one row of inputs or several, end to
    /// end. Meanwhile it fetches `upcoming` from memory or, if that is empty,
    /// `matrix` itself.
    ///
    /// Polynomials of zeros at the front of a lone row cost nothing, which makes
    /// a choice between public accumulators cheap.
    pub fn add_product(
        &mut self,
        sums: &mut [u64],
        inputs: &[u64],
        matrix: GadgetMatrix<'_>,
        upcoming: &[f64],
    ) {
        let (plan, shape) = (&self.plan, matrix.shape);
        let count = inputs.len() / (shape.rows * plan.size);
        let products = count * shape.columns;
        assert!(
            inputs.len() == count * shape.rows * plan.size && sums.len() == products * plan.size,
            "operands of different parameter sets"
        );
        assert_eq!(matrix.instructions, plan.instructions);
        let inputs = match count {
            1 => skip_zeros(inputs, plan.size),
            _ => inputs,
        };
        if !inputs.is_empty() {
            self.add_terms(sums, inputs, shape.gadget, matrix, upcoming);
        }
    }

    /// The same for a row whose last polynomial is `body` and whose others are zeros. It must
    /// hold multiples of 2^-`scale`, and so needs only the top levels.
    pub fn add_body_product(
        &mut self,
        sums: &mut [u64],
        body: &[u64],
        scale: u32,
        matrix: GadgetMatrix<'_>,
    ) {
        let (size, mut gadget) = (self.plan.size, matrix.shape.gadget);
        assert!(body.len() == size && sums.len() == matrix.shape.columns * size);
        assert_eq!(matrix.instructions, self.plan.instructions);
        gadget.levels = gadget.levels.min(scale.div_ceil(gadget.base_log) as usize);
        // Most of the matrix is not read, so nothing is fetched.
        self.add_terms(sums, body, gadget, matrix, &matrix.spectra[..1]);
    }

    /// `inputs` are the last polynomials of each row. Only a lone one may have a `gadget` of
    /// fewer levels than the matrix's.
    fn add_terms(
        &mut self,
        sums: &mut [u64],
        inputs: &[u64],
        gadget: Gadget,
        matrix: GadgetMatrix<'_>,
        upcoming: &[f64],
    ) {
        let (plan, shape) = (&self.plan, matrix.shape);
        let products = sums.len() / plan.size;
        let count = products / shape.columns;
        // A spare tile keeps the spectra from competing for the same cache sets.
        let tile_len = plan.size / plan.tiles();
        let pitch = plan.size + tile_len;
        let most_terms = count * shape.terms();
        self.spectra.reserve(most_terms.max(products) * pitch);
        self.tiles.reserve((products + most_terms) * tile_len);

        let polynomials = inputs.len() / plan.size;
        let terms = polynomials * gadget.levels;
        let mut steps = sweeps::prefetch_steps(plan, polynomials + products, terms + products);
        // A whole matrix for each row is as much as memory can deliver.
        let is_hurried = upcoming.len() >= count * matrix.spectra.len();
        if is_hurried {
            steps += sweeps::hurried_steps(plan, terms, shape.columns);
        }
        let workspace = &mut Workspace {
            plan,
            spectra: &mut self.spectra,
            pitch,
            prefetcher: match upcoming {
                // This pace keeps ahead of the second sweep.
                [] => Prefetcher::new(matrix.spectra, steps * 2 / 3),
                _ => Prefetcher::new(upcoming, steps),
            },
        };
        plan.instructions.dispatch(Decompose {
            workspace,
            inputs,
            gadget,
        });
        plan.instructions.dispatch(Multiply {
            workspace,
            matrix,
            count,
            unused_levels: shape.gadget.levels - gadget.levels,
            is_hurried,
            scratch: &mut self.tiles[..(products + terms) * tile_len],
        });
        plan.instructions.dispatch(Recompose { workspace, sums });
    }
}

/// What follows the leading polynomials of zeros.
fn skip_zeros(polynomials: &[u64], size: usize) -> &[u64] {
    let is_zero = |words: &[u64; 64]| words.iter().fold(0, |bits, word| bits | word) == 0;
    let chunks = polynomials.as_chunks().0.iter();
    let zeros = 64 * chunks.take_while(|words| is_zero(words)).count();
    &polynomials[zeros / size * size..]
}
