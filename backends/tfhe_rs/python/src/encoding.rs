//! Ports and their types, and the encoding of Python's values by them.

use pyo3::prelude::*;
use scytale_runtime::{self as runtime, BigInt, Declaration, Given, Value};

use crate::errors::{Error, to_python};
use crate::values::{Object, export, export_integer};

/// Those of each port.
type Elements<'py> = Vec<Vec<Bound<'py, PyAny>>>;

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
        let piece = self.0.piece(depth);
        let piece = piece.ok_or_else(|| Error::new_err("there are too many indices"))?;
        let (ports, warnings) =
            (piece.encode(name, &Object(value, spelling))).map_err(to_python)?;
        let export = |port: &Vec<_>| port.iter().map(|each| export_integer(py, each)).collect();
        Ok((ports.iter().map(export).collect::<PyResult<_>>()?, warnings))
    }

    fn decode<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        ports: Elements,
        unsigned: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        export(py, &self.value_of(name, ports, unsigned)?)
    }

    fn decode_to_json(&self, name: &str, ports: Elements, unsigned: bool) -> PyResult<String> {
        Ok(self.value_of(name, ports, unsigned)?.to_json())
    }
}

impl Type {
    fn value_of(&self, name: &str, ports: Elements, unsigned: bool) -> PyResult<Value> {
        let import = |port: Vec<_>| {
            port.into_iter()
                .map_while(|each| Object(each, None).integer())
        };
        let mut ports: Vec<_> = ports.into_iter().map(import).collect();
        self.0.decode(name, &mut ports, unsigned).map_err(to_python)
    }
}

#[pyclass(frozen, module = "scytale._runtime")]
pub struct Port(pub runtime::Port);

#[pymethods]
impl Port {
    #[staticmethod]
    fn from_json(text: &str) -> PyResult<Self> {
        let port = serde_json::from_str(text).map(Self);
        port.map_err(|error| Error::new_err(error.to_string()))
    }

    fn to_json(&self) -> String {
        serde_json::to_string(&self.0).expect("a port has no map")
    }

    #[getter]
    fn name(&self) -> &str {
        &self.0.name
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
