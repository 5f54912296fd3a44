//! Parameter sets.

use pyo3::prelude::*;
use scytale_runtime as runtime;

use crate::errors::to_python;

#[pyclass(frozen, module = "scytale._runtime")]
pub struct Parameters(pub runtime::Parameters);

#[pymethods]
impl Parameters {
    /// Security is checked when a key is made.
    #[staticmethod]
    fn from_json(text: &str) -> PyResult<Self> {
        let parameters = runtime::Parameters::insecure_from_json(text);
        parameters.map(Self).map_err(to_python)
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn content_hash(&self) -> [u8; 32] {
        self.0.content_hash()
    }
}
