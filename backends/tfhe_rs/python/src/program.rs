//! Programs and their parameter sets.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use scytale_runtime::{self as runtime, Signedness};

use crate::bundle::Interface;
use crate::{Error, to_python};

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

const SIGNEDNESSES: [(&str, Signedness); 3] = [
    ("signless", Signedness::Signless),
    ("signed", Signedness::Signed),
    ("unsigned", Signedness::Unsigned),
];

#[pyclass(frozen, module = "scytale._runtime")]
pub struct Port(pub runtime::Port);

#[pymethods]
impl Port {
    #[new]
    fn new(
        name: &str,
        width: u32,
        signedness: &str,
        shape: Vec<usize>,
        secret: bool,
    ) -> PyResult<Self> {
        let known = SIGNEDNESSES
            .into_iter()
            .find(|&(word, _)| word == signedness);
        let unknown = || Error::new_err(format!("there is no signedness {signedness:?}"));
        let (_, signedness) = known.ok_or_else(unknown)?;
        Ok(Self(runtime::Port::new(
            name, width, signedness, &shape, secret,
        )))
    }

    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    #[getter]
    fn width(&self) -> u32 {
        self.0.width
    }

    #[getter]
    fn signedness(&self) -> Option<&'static str> {
        let mut known = SIGNEDNESSES.into_iter();
        known.find_map(|(word, signedness)| (signedness == self.0.signedness).then_some(word))
    }

    #[getter]
    fn shape(&self) -> Vec<usize> {
        self.0.shape.clone()
    }

    #[getter]
    fn secret(&self) -> bool {
        self.0.secret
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
        ports.iter().cloned().map(Port).collect()
    }

    #[getter]
    fn results(&self) -> Vec<Port> {
        let ports = &self.0.signature().results;
        ports.iter().cloned().map(Port).collect()
    }

    #[getter]
    fn parameters(&self) -> Parameters {
        Parameters(self.0.parameters().clone())
    }

    #[getter]
    fn interface(&self) -> Interface {
        Interface(self.0.interface())
    }

    #[getter]
    fn report(&self) -> &str {
        self.0.report()
    }
}
