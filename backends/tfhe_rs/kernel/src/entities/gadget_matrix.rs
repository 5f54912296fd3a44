use std::fmt;

use tfhe_fft::c64;

use crate::Gadget;
use crate::math::fourier::{Spectra, Transform, zero_spectra};

/// A matrix of torus polynomials that is kept once for each level of a gadget,
/// so that it can multiply a row of torus polynomials.
///
/// Selectors, the bootstrap key, the automorphism keys and the scheme switch
/// key all have this form. A square one is laid out as tfhe's Fourier GGSW is.
#[derive(Clone)]
pub(crate) struct GadgetMatrix {
    gadget: Gadget,
    rows: usize,
    columns: usize,
    /// By level, then row, then column.
    spectra: Spectra,
}

impl GadgetMatrix {
    /// Transforms `polynomials`, which run by level, then row, then column.
    pub fn new(
        gadget: Gadget,
        rows: usize,
        polynomials: &[u64],
        transform: &mut Transform,
    ) -> Self {
        let size = transform.polynomial_size();
        let columns = polynomials.len() / (gadget.levels * rows * size);
        assert_eq!(polynomials.len(), gadget.levels * rows * columns * size);
        let mut spectra = zero_spectra(polynomials.len());
        transform.forward_torus(&mut spectra, polynomials);
        Self {
            gadget,
            rows,
            columns,
            spectra,
        }
    }

    pub fn gadget(&self) -> Gadget {
        self.gadget
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn row(&self, level: usize, row: usize) -> &[c64] {
        let len = self.spectra.len() / (self.gadget.levels * self.rows);
        &self.spectra[(level * self.rows + row) * len..][..len]
    }

    #[cfg(test)]
    pub fn spectra(&self) -> &[c64] {
        &self.spectra
    }
}

impl fmt::Debug for GadgetMatrix {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("GadgetMatrix")
            .field("gadget", &self.gadget)
            .field("rows", &self.rows)
            .field("columns", &self.columns)
            .finish_non_exhaustive()
    }
}
