use std::fmt;

use crate::math::fourier::tail::Tail;
use crate::math::fourier::{Complex, Plan, head, middle};
use crate::math::memory::{Buffer, Prefetcher};
use crate::math::vector::{Job, Vector};
use crate::{Gadget, InstructionSet};

/// What a matrix keeps together of each spectrum.
pub(crate) type Pair<V, const L: usize> = [Complex<V, L>; 2];

/// The dimensions of a [`GadgetMatrix`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub gadget: Gadget,
    pub rows: usize,
    pub columns: usize,
}

impl Shape {
    /// That of a GGSW ciphertext.
    pub fn square(gadget: Gadget, rows: usize) -> Self {
        Self {
            gadget,
            rows,
            columns: rows,
        }
    }

    /// The number of polynomials in a decomposed row, and in a column.
    pub fn terms(self) -> usize {
        self.rows * self.gadget.levels
    }
}

/// A matrix of torus polynomials that is kept once for each level of a gadget,
/// so that it can multiply a row of torus polynomials.
///
/// Selectors, the bootstrap key, the automorphism keys and the scheme switch
/// key all have this form.
#[derive(Clone, Copy)]
pub(crate) struct GadgetMatrix<'a> {
    pub shape: Shape,
    /// What the order within a spectrum belongs to.
    pub instructions: InstructionSet,
    /// In the order that a product reads them: by pair of vectors, then row, then
    /// level from the top down, then column. They are divided by N/2 already.
    pub spectra: &'a [f64],
}

/// Matrices of one shape, end to end in memory.
#[derive(Clone)]
pub(crate) struct GadgetMatrices {
    shape: Shape,
    instructions: InstructionSet,
    matrix_len: usize,
    spectra: Buffer<f64>,
}

impl GadgetMatrices {
    pub fn zeroed(count: usize, shape: Shape, plan: &Plan) -> Self {
        let matrix_len = shape.terms() * shape.columns * plan.size;
        Self {
            shape,
            instructions: plan.instructions,
            matrix_len,
            spectra: Buffer::zeroed(count * matrix_len),
        }
    }

    pub fn get(&self, index: usize) -> GadgetMatrix<'_> {
        GadgetMatrix {
            shape: self.shape,
            instructions: self.instructions,
            spectra: &self.spectra[index * self.matrix_len..][..self.matrix_len],
        }
    }

    pub fn len(&self) -> usize {
        self.spectra.len() / self.matrix_len
    }

    /// Transforms `polynomials` into one of the matrices. They run by level from
    /// the lowest up, then row, then column. `scratch` has room for one of them.
    pub fn set(&mut self, index: usize, polynomials: &[u64], plan: &Plan, scratch: &mut [f64]) {
        assert!(polynomials.len() == self.matrix_len && plan.instructions == self.instructions);
        plan.instructions.dispatch(Transform {
            shape: self.shape,
            spectra: &mut self.spectra[index * self.matrix_len..][..self.matrix_len],
            polynomials,
            plan,
            scratch: &mut scratch[..plan.size],
        });
    }
}

struct Transform<'a> {
    shape: Shape,
    spectra: &'a mut [f64],
    polynomials: &'a [u64],
    plan: &'a Plan,
    scratch: &'a mut [f64],
}

impl Job for Transform<'_> {
    #[inline(always)]
    fn run<V: Vector<L>, const L: usize>(self) {
        let Self { shape, plan, .. } = self;
        let levels = shape.gadget.levels;
        let entries: &mut [Pair<V, L>] = bytemuck::cast_slice_mut(self.spectra);
        let spectrum = bytemuck::cast_slice_mut(self.scratch);
        for (index, polynomial) in self.polynomials.chunks_exact(plan.size).enumerate() {
            let (column, index) = (index % shape.columns, index / shape.columns);
            let (row, level) = (index % shape.rows, index / shape.rows);
            let mut place = (row * levels + levels - 1 - level) * shape.columns + column;

            let mut idle = Prefetcher::new(&polynomial[..0], 1);
            head::forward::<V, L>(spectrum, polynomial, 2.0 / plan.size as f64);
            middle::forward(plan, spectrum, &mut idle);
            for (index, &input) in spectrum.as_chunks().0.iter().enumerate() {
                let mut output = [input];
                Tail::new(plan, index).forward(&mut output, &[input], 0, &mut idle);
                for &pair in output[0].as_chunks().0 {
                    entries[place] = pair;
                    place += shape.columns * shape.terms();
                }
            }
        }
    }
}

impl fmt::Debug for GadgetMatrices {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("GadgetMatrices")
            .field("shape", &self.shape)
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}
