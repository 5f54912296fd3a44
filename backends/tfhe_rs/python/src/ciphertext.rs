//! Ciphertexts, and the identity of their key.

use pyo3::prelude::*;
use scytale_runtime as runtime;

use crate::errors::to_python;
use crate::parameters::Parameters;

#[pyclass(frozen, module = "scytale._runtime")]
#[derive(Clone)]
pub struct Ciphertext(pub runtime::Ciphertext);

#[pymethods]
impl Ciphertext {
    #[getter]
    fn width(&self) -> u32 {
        self.0.width()
    }

    #[getter]
    fn identity(&self) -> KeyIdentity {
        KeyIdentity(self.0.identity().clone())
    }

    #[getter]
    fn log2_variance(&self) -> f64 {
        self.0.log2_variance()
    }

    #[getter]
    fn is_fresh(&self) -> bool {
        self.0.is_fresh()
    }

    #[getter]
    fn has_selectors(&self) -> bool {
        self.0.has_selectors()
    }

    #[getter]
    fn has_status(&self) -> bool {
        self.0.has_status()
    }

    fn __repr__(&self) -> String {
        format!("<Ciphertext of {} bits>", self.0.width())
    }
}

#[pyclass(frozen, module = "scytale._runtime")]
pub struct KeyIdentity(pub runtime::KeyIdentity);

#[pymethods]
impl KeyIdentity {
    #[getter]
    fn id(&self) -> [u8; 16] {
        self.0.id()
    }

    #[getter]
    fn parameters(&self) -> Parameters {
        Parameters(self.0.parameters().clone())
    }

    fn batch_start(&self, rows: u64) -> PyResult<Vec<u8>> {
        Ok(self.0.batch_start(rows).map_err(to_python)?.to_vec())
    }

    fn check_owns(&self, found: &Self) -> PyResult<()> {
        self.0.check_owns(&found.0).map_err(to_python)
    }

    fn check_serves(&self, parameters: &Parameters) -> PyResult<()> {
        self.0.check_serves(&parameters.0).map_err(to_python)
    }
}
