//! The Fourier-domain matrices that selectors and keys are made of.

use crate::math::fourier::{Complex, Plan};
use crate::math::memory::Buffer;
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
    pub fn new(gadget: Gadget, rows: usize, columns: usize) -> Self {
        Self {
            gadget,
            rows,
            columns,
        }
    }

    /// That of a GGSW ciphertext.
    pub fn square(gadget: Gadget, rows: usize) -> Self {
        Self::new(gadget, rows, rows)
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
    /// As many matrices as `spectra` holds. They mean nothing until they are set.
    pub fn new(shape: Shape, plan: &Plan, spectra: Buffer<f64>) -> Self {
        Self {
            shape,
            instructions: plan.instructions,
            matrix_len: shape.terms() * shape.columns * plan.size,
            spectra,
        }
    }

    pub fn get(&self, index: usize) -> GadgetMatrix<'_> {
        GadgetMatrix {
            shape: self.shape,
            instructions: self.instructions,
            spectra: &self.spectra[index * self.matrix_len..][..self.matrix_len],
        }
    }

    /// The spectra of `count` matrices from `first` on, or of as many as there are.
    pub fn spectra(&self, first: usize, count: usize) -> &[f64] {
        let rest = &self.spectra[first * self.matrix_len..];
        &rest[..rest.len().min(count * self.matrix_len)]
    }

    pub fn len(&self) -> usize {
        self.spectra.len() / self.matrix_len
    }

    pub fn spectra_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.spectra[index * self.matrix_len..][..self.matrix_len]
    }

    /// Leaves no matrices.
    pub fn take_memory(&mut self) -> Buffer<f64> {
        std::mem::replace(&mut self.spectra, Buffer::zeroed(0))
    }
}
