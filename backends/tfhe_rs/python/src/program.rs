//! Programs and their parameter sets.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use scytale_runtime::{self as runtime, BigInt, Signedness, Step};

use crate::bundle::Interface;
use crate::check::Check;
use crate::encoding::Type;
use crate::evaluator::{Monitor, import_row, monitored};
use crate::{Error, to_python};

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
        path: Vec<Option<String>>,
    ) -> PyResult<Self> {
        let known = SIGNEDNESSES
            .into_iter()
            .find(|&(word, _)| word == signedness);
        let unknown = || Error::new_err(format!("there is no signedness {signedness:?}"));
        let (_, signedness) = known.ok_or_else(unknown)?;
        let mut port = runtime::Port::new(name, width, signedness, &shape, secret);
        let steps = path.into_iter();
        port.path = steps
            .map(|step| step.map_or(Step::Element, Step::Name))
            .collect();
        Ok(Self(port))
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

    #[getter]
    fn path(&self) -> Vec<Option<&str>> {
        let steps = self.0.path.iter().map(|step| match step {
            Step::Name(name) => Some(name.as_str()),
            Step::Element => None,
        });
        steps.collect()
    }

    #[getter]
    fn r#type(&self) -> Type {
        Type(self.0.ty())
    }

    #[getter]
    fn bounds(&self) -> (BigInt, BigInt) {
        self.0.signedness.range(self.0.width).into_inner()
    }

    #[getter]
    fn reads_signed(&self) -> bool {
        self.0.signedness.reads_signed(self.0.width)
    }
}

/// The `cost_model` of a program's report.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Costs {
    batch_seconds: f64,
    rotation_seconds: f64,
    selector_seconds: f64,
    external_product_seconds: f64,
}

impl From<Costs> for runtime::Costs {
    fn from(costs: Costs) -> Self {
        Self {
            batch_seconds: costs.batch_seconds,
            rotation_seconds: costs.rotation_seconds,
            selector_seconds: costs.selector_seconds,
            external_product_seconds: costs.external_product_seconds,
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
    fn public_checks(&self) -> Vec<Check> {
        self.0.public_checks().iter().cloned().map(Check).collect()
    }

    #[getter]
    fn secret_checks(&self) -> Vec<Check> {
        self.0.secret_checks().iter().cloned().map(Check).collect()
    }

    #[getter]
    fn report(&self) -> &str {
        self.0.report()
    }

    #[pyo3(signature = (cores, costs, arguments, progress = None))]
    fn predict(
        &self,
        py: Python<'_>,
        cores: usize,
        costs: Costs,
        arguments: Vec<Vec<Bound<'_, PyAny>>>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<(f64, u64, u64)> {
        let row = import_row(self.0.signature(), &arguments)?;
        let predict = |monitor: Monitor| self.0.predict(cores, costs.into(), row, monitor);
        let work = monitored(py, progress, predict)?;
        Ok((
            work.elapsed.as_secs_f64(),
            work.blind_rotations,
            work.batches,
        ))
    }
}
