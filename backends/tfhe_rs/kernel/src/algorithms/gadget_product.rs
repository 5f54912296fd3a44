//! The product of a row of torus polynomials with a [`GadgetMatrix`]. Nearly
//! all of the kernel's time is spent here.

use std::iter::zip;

use tfhe_fft::c64;

use crate::entities::GadgetMatrix;
use crate::math::decomposition;
use crate::math::fourier::{Spectra, Transform, zero_spectra};
use crate::{Gadget, InstructionSet, Parameters};

/// The scratch space of gadget products.
pub(crate) struct Multiplier {
    pub instructions: InstructionSet,
    pub transform: Transform,
    /// What the levels so far have left of one input polynomial.
    rest: Vec<i64>,
    terms: Vec<i64>,
    term_spectrum: Spectra,
    product_spectra: Spectra,
}

impl Multiplier {
    pub fn new(parameters: &Parameters, instructions: InstructionSet) -> Self {
        let size = parameters.polynomial_size();
        // A split automorphism key yields two accumulators, a scheme switch k.
        let widest_product = parameters.glwe_dimension().max(2) * parameters.accumulator_len();
        Self {
            instructions,
            transform: Transform::new(size),
            rest: vec![0; size],
            terms: vec![0; size],
            term_spectrum: zero_spectra(size),
            product_spectra: zero_spectra(widest_product),
        }
    }

    /// `sum` += `input` × `matrix`.
    pub fn add_product(&mut self, sum: &mut [u64], input: &[u64], matrix: &GadgetMatrix) {
        let (size, gadget) = (self.terms.len(), matrix.gadget());
        assert!(
            input.len() == matrix.rows() * size && sum.len() == matrix.columns() * size,
            "operands of different parameter sets"
        );
        let products = &mut self.product_spectra[..sum.len() / 2];
        products.fill(c64::default());

        for (row, polynomial) in input.chunks_exact(size).enumerate() {
            self.instructions.run(
                #[inline(always)]
                || round_all(&mut self.rest, polynomial, gadget),
            );
            for level in 0..gadget.levels {
                self.instructions.run(
                    #[inline(always)]
                    || take_terms(&mut self.terms, &mut self.rest, gadget),
                );
                self.transform
                    .forward_integer(&mut self.term_spectrum, &self.terms);
                self.instructions.multiply_add(
                    products,
                    matrix.row(level, row),
                    &self.term_spectrum,
                );
            }
        }
        self.transform.add_backward(sum, products);
    }
}

#[inline(always)]
fn round_all(rest: &mut [i64], polynomial: &[u64], gadget: Gadget) {
    for (rest, &coefficient) in zip(rest, polynomial) {
        *rest = decomposition::round(gadget, coefficient);
    }
}

#[inline(always)]
fn take_terms(terms: &mut [i64], rest: &mut [i64], gadget: Gadget) {
    for (term, rest) in zip(terms, rest) {
        *term = decomposition::take_term(gadget, rest);
    }
}
