//! Ports and their types, and the encoding of Python's values by them.

use pyo3::prelude::*;
use scytale_runtime::{
    self as runtime, BigInt, Declaration, Encoding, Given, Signedness, Step, Value,
};

use crate::errors::{Error, to_python};
use crate::values::{Object, export, export_integer};

/// Those of each port.
type Elements<'py> = Vec<Vec<Bound<'py, PyAny>>>;

fn misuse(reason: &str) -> PyErr {
    to_python(runtime::Error::Argument(reason.into()))
}

#[pyclass(frozen, module = "scytale._runtime")]
pub struct Type(pub runtime::Type);

#[pymethods]
impl Type {
    #[staticmethod]
    fn group(ports: Vec<PyRef<'_, Port>>) -> Vec<(String, Self, usize)> {
        let ports: Vec<_> = ports.iter().map(|port| port.0.clone()).collect();
        let groups = Declaration::group(&ports).into_iter();
        groups
            .map(|each| (each.name.into(), Self(each.ty), each.ports.len()))
            .collect()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    #[getter]
    fn shape(&self) -> Vec<usize> {
        self.0.dimensions().0
    }

    fn to_json(&self) -> String {
        self.0.to_json().to_string()
    }

    #[pyo3(signature = (name, depth, value, spelling = None))]
    fn encode<'py>(
        &self,
        name: &str,
        depth: usize,
        value: Bound<'py, PyAny>,
        spelling: Option<&str>,
    ) -> PyResult<(Elements<'py>, Vec<String>)> {
        let py = value.py();
        let piece = self
            .0
            .piece(depth)
            .ok_or_else(|| misuse("there are too many indices"))?;
        let (ports, warnings) = piece
            .encode(name, &Object(value, spelling))
            .map_err(to_python)?;
        let export = |port: &Vec<_>| port.iter().map(|each| export_integer(py, each)).collect();
        Ok((ports.iter().map(export).collect::<PyResult<_>>()?, warnings))
    }

    fn decode<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        ports: Vec<Vec<Bound<'py, PyAny>>>,
        unsigned: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        export(py, &self.value_of(name, ports, unsigned)?)
    }

    fn decode_to_json(
        &self,
        name: &str,
        ports: Vec<Vec<Bound<'_, PyAny>>>,
        unsigned: bool,
    ) -> PyResult<String> {
        Ok(self.value_of(name, ports, unsigned)?.to_json())
    }
}

impl Type {
    fn value_of(
        &self,
        name: &str,
        ports: Vec<Vec<Bound<'_, PyAny>>>,
        unsigned: bool,
    ) -> PyResult<Value> {
        let import = |port: Vec<_>| {
            port.into_iter()
                .map_while(|each| Object(each, None).integer())
        };
        let mut ports: Vec<_> = ports.into_iter().map(import).collect();
        self.0.decode(name, &mut ports, unsigned).map_err(to_python)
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
    #[pyo3(signature = (name, width, signedness, shape, secret, path, encoding = None, records = Vec::new()))]
    #[expect(clippy::too_many_arguments, reason = "one for each field")]
    fn new(
        name: &str,
        width: u32,
        signedness: &str,
        shape: Vec<usize>,
        secret: bool,
        path: Vec<Option<String>>,
        encoding: Option<&str>,
        records: Vec<String>,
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
        port.records = records;
        port.encoding = (encoding.map(Encoding::from_json).transpose()).map_err(to_python)?;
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
    fn records(&self) -> Vec<String> {
        self.0.records.clone()
    }

    #[getter]
    fn encoding(&self) -> Option<String> {
        self.0.encoding.as_ref().map(Encoding::to_json)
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
