//! A program's checks, as Python sees them.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use scytale_runtime as runtime;
use serde_json::json;

#[pyclass(frozen, module = "scytale._runtime")]
#[derive(Clone)]
pub struct Check(pub runtime::Check);

#[pymethods]
impl Check {
    #[new]
    fn new(
        kind: &str,
        message: String,
        file: Option<String>,
        line: Option<u32>,
        detail: Option<String>,
    ) -> PyResult<Self> {
        let location = |(file, line)| json!({"file": file, "line": line, "detail": detail});
        let location = file.zip(line).map(location);
        let fields = json!({"kind": kind, "message": message, "location": location});
        let check = serde_json::from_value(fields).map(Self);
        check.map_err(|error| PyValueError::new_err(error.to_string()))
    }

    #[getter]
    fn kind(&self) -> &'static str {
        self.0.kind.name()
    }

    #[getter]
    fn message(&self) -> &str {
        &self.0.message
    }

    #[getter]
    fn text(&self) -> &str {
        self.0.text()
    }

    #[getter]
    fn file(&self) -> Option<&str> {
        Some(&self.0.location.as_ref()?.file)
    }

    #[getter]
    fn line(&self) -> Option<u32> {
        Some(self.0.location.as_ref()?.line)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}
