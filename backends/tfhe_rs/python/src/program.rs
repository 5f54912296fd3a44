//! Programs.

use pyo3::prelude::*;
use scytale_runtime::{self as runtime, Costs};

use crate::bundle::Interface;
use crate::check::Check;
use crate::ciphertext::KeyIdentity;
use crate::encoding::Port;
use crate::errors::to_python;
use crate::monitor::{Monitor, monitored};
use crate::rows::{Outcome, Rows, export_rows, import_row, import_rows};

/// About what an expansion costs, for each selector, over a bootstrap's conversion.
const EXPANSION_SHARE: f64 = 0.25;

/// Reads the `cost_model` of a program's report.
pub fn read_costs(model: &Bound<'_, PyAny>) -> PyResult<Costs> {
    let get = |key| model.get_item(key)?.extract::<f64>();
    let selector_seconds = get("selector_seconds")?;
    Ok(Costs {
        batch_seconds: get("batch_seconds")?,
        rotation_seconds: get("rotation_seconds")?,
        selector_seconds,
        // A program from before fresh bits has none.
        expansion_seconds: get("expansion_seconds").unwrap_or(EXPANSION_SHARE * selector_seconds),
        external_product_seconds: get("external_product_seconds")?,
    })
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
    fn results(&self) -> Vec<Port> {
        let ports = &self.0.signature().results;
        ports.iter().cloned().map(Port).collect()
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

    fn pack_rows(&self, py: Python<'_>, key: &KeyIdentity, rows: Rows) -> PyResult<Vec<u8>> {
        let rows = import_rows(self.0.signature(), &rows)?;
        py.detach(|| key.0.pack_rows(&rows)).map_err(to_python)
    }

    #[staticmethod]
    fn unpack_rows(py: Python<'_>, key: &KeyIdentity, message: &[u8]) -> PyResult<Vec<Outcome>> {
        let rows = py.detach(|| key.0.unpack_outcomes(message));
        rows.map(export_rows).map_err(to_python)
    }

    #[pyo3(signature = (cores, costs, arguments, progress = None))]
    fn predict(
        &self,
        py: Python<'_>,
        cores: usize,
        #[pyo3(from_py_with = read_costs)] costs: Costs,
        arguments: Vec<Vec<Bound<'_, PyAny>>>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<(f64, u64, u64, u64)> {
        let row = import_row(self.0.signature(), &arguments)?;
        let predict = |monitor: Monitor| self.0.predict(cores, costs, row, monitor);
        let work = monitored(py, progress, predict)?;
        let seconds = work.elapsed.as_secs_f64();
        Ok((seconds, work.blind_rotations, work.batches, work.expansions))
    }
}
