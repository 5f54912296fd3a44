//! Programs and their parameter sets.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use scytale_runtime::{self as runtime, Signedness};

use crate::to_python;

#[pyclass(frozen, module = "scytale._runtime")]
pub struct Parameters(pub runtime::Parameters);

#[pymethods]
impl Parameters {
    #[staticmethod]
    fn from_json(text: &str) -> PyResult<Self> {
        let parameters = runtime::Parameters::from_json(text);
        parameters.map(Self).map_err(to_python)
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn content_hash<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.content_hash())
    }
}

#[pyclass(frozen, get_all, module = "scytale._runtime")]
pub struct Port {
    name: String,
    width: u32,
    signedness: &'static str,
    shape: Vec<usize>,
    secret: bool,
}

impl From<&runtime::Port> for Port {
    fn from(port: &runtime::Port) -> Self {
        Self {
            name: port.name.clone(),
            width: port.width,
            signedness: match port.signedness {
                Signedness::Signless => "signless",
                Signedness::Signed => "signed",
                Signedness::Unsigned => "unsigned",
            },
            shape: port.shape.clone(),
            secret: port.secret,
        }
    }
}

#[pyclass(frozen, module = "scytale._runtime")]
pub struct Program(pub runtime::Program);

#[pymethods]
impl Program {
    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &[u8]) -> PyResult<Self> {
        let program = py.detach(|| runtime::Program::from_bytes(data));
        program.map(Self).map_err(to_python)
    }

    #[getter]
    fn name(&self) -> &str {
        &self.0.signature().name
    }

    #[getter]
    fn arguments(&self) -> Vec<Port> {
        let ports = &self.0.signature().arguments;
        ports.iter().map(Port::from).collect()
    }

    #[getter]
    fn results(&self) -> Vec<Port> {
        let ports = &self.0.signature().results;
        ports.iter().map(Port::from).collect()
    }

    #[getter]
    fn parameters(&self) -> Parameters {
        Parameters(self.0.parameters().clone())
    }

    #[getter]
    fn report(&self) -> &str {
        self.0.report()
    }
}
