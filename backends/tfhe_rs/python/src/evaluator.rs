//! Evaluation, with progress and Ctrl-C.

use std::ops::ControlFlow;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use scytale_runtime::{self as runtime, BigInt, Int, Port, Row, Scalar, Signature, Statistics};

use crate::check::Check;
use crate::cluster::Transport;
use crate::keys::{Ciphertext, ServerKey};
use crate::program::{Costs, Program};
use crate::{Error, to_python};

/// For each call and port, the elements.
pub type Rows<T> = Vec<Vec<Vec<T>>>;

/// One element of an argument or a result.
#[derive(IntoPyObject)]
pub enum Element {
    Secret(Ciphertext),
    Public(BigInt),
}

/// One call's results, or the check that it failed in the clear.
#[derive(IntoPyObject)]
pub enum Outcome {
    Results(Vec<Vec<Element>>),
    Failed(Check),
}

#[pyclass(frozen, module = "scytale._runtime")]
pub struct Evaluator(runtime::Evaluator);

#[pymethods]
impl Evaluator {
    #[new]
    #[pyo3(signature = (key, threads = None, *, sanitize = false))]
    fn new(
        py: Python<'_>,
        key: &ServerKey,
        threads: Option<BigInt>,
        sanitize: bool,
    ) -> PyResult<Self> {
        let mut evaluator = py.detach(|| runtime::Evaluator::new(&key.0));
        if sanitize {
            evaluator = evaluator.with_sanitizing();
        }
        let Some(threads) = threads else {
            return Ok(Self(evaluator));
        };
        let threads = usize::try_from(&threads)
            .map_err(|_| Error::new_err(format!("there cannot be {threads} threads")))?;
        evaluator.with_threads(threads).map(Self).map_err(to_python)
    }

    #[pyo3(signature = (program, rows, progress = None))]
    fn evaluate(
        &self,
        py: Python<'_>,
        program: &Program,
        rows: Rows<Bound<'_, PyAny>>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Vec<Outcome>> {
        let rows = import_rows(program.0.signature(), &rows)?;
        let call = |monitor: Monitor| program.0.try_rows(&self.0, &rows, monitor);
        monitored(py, progress, call).map(export_rows)
    }

    #[pyo3(signature = (program, rows, transport, costs, progress = None))]
    fn spread(
        &self,
        py: Python<'_>,
        program: &Program,
        rows: Rows<Bound<'_, PyAny>>,
        transport: Py<PyAny>,
        costs: Costs,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Vec<Outcome>> {
        let rows = import_rows(program.0.signature(), &rows)?;
        let mut transport = Transport::new(py, transport)?;
        let results = monitored(py, progress, |monitor| {
            (program.0).try_spread_rows(&self.0, &mut transport, costs.into(), rows, monitor)
        });
        transport.finish()?;
        results.map(export_rows)
    }

    #[pyo3(signature = (piece, progress = None))]
    fn run_piece<'py>(
        &self,
        py: Python<'py>,
        piece: &[u8],
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let reply = monitored(py, progress, |monitor| self.0.run_piece(piece, monitor))?;
        Ok(PyBytes::new(py, &reply))
    }

    #[pyo3(signature = (program, rows, progress = None))]
    fn run_packed<'py>(
        &self,
        py: Python<'py>,
        program: &Program,
        rows: &[u8],
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let key = self.0.identity();
        let reply = monitored(py, progress, |monitor| {
            let rows = key.unpack_rows(rows)?;
            key.pack_outcomes(&program.0.try_rows(&self.0, &rows, monitor)?)
        })?;
        Ok(PyBytes::new(py, &reply))
    }

    #[getter]
    fn threads(&self) -> usize {
        self.0.threads()
    }

    #[getter]
    fn evaluate_seconds(&self) -> f64 {
        self.0.statistics().elapsed.as_secs_f64()
    }

    #[getter]
    fn blind_rotations(&self) -> u64 {
        self.0.statistics().blind_rotations
    }

    #[getter]
    fn external_products(&self) -> u64 {
        self.0.statistics().external_products
    }
}

pub type Monitor<'a> = &'a mut dyn FnMut(&Statistics) -> ControlFlow<()>;

/// Runs `work` with the GIL released. Its monitor stops it on Ctrl-C, or if `progress` raises.
pub fn monitored<T: Send>(
    py: Python<'_>,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(Monitor) -> runtime::Result<T> + Send,
) -> PyResult<T> {
    let mut interruption = None;
    let mut monitor = |statistics: &Statistics| {
        let reported = Python::attach(|py| {
            py.check_signals()?;
            let arguments = (statistics.blind_rotations,);
            progress
                .as_ref()
                .map(|f| f.call1(py, arguments))
                .transpose()
        });
        interruption = reported.err();
        match interruption {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    };
    let outcome = py.detach(|| work(&mut monitor));
    interruption.map_or_else(|| outcome.map_err(to_python), Err)
}

pub fn import_rows(signature: &Signature, rows: &Rows<Bound<'_, PyAny>>) -> PyResult<Vec<Row>> {
    rows.iter().map(|row| import_row(signature, row)).collect()
}

pub fn export_rows(rows: Vec<runtime::Outcome>) -> Vec<Outcome> {
    let export_row = |outcome: runtime::Outcome| match outcome {
        Ok(row) => Outcome::Results(row.into_iter().map(export_elements).collect()),
        Err(check) => Outcome::Failed(Check(check)),
    };
    rows.into_iter().map(export_row).collect()
}

pub fn import_row(signature: &Signature, row: &[Vec<Bound<'_, PyAny>>]) -> PyResult<Row> {
    // An argument with no port stays empty, for the runtime to refuse the count.
    let mut arguments = vec![Vec::new(); row.len()];
    for ((argument, elements), port) in arguments.iter_mut().zip(row).zip(&signature.arguments) {
        let scalars = elements.iter().map(|element| import_scalar(port, element));
        *argument = scalars.collect::<PyResult<_>>()?;
    }
    Ok(arguments)
}

pub fn import_scalar(port: &Port, element: &Bound<'_, PyAny>) -> PyResult<Scalar> {
    if let Ok(ciphertext) = element.cast::<Ciphertext>() {
        return Ok(Scalar::Secret(ciphertext.get().0.clone()));
    }
    Int::exact(port.width, element.extract()?)
        .map(Scalar::Public)
        .map_err(|error| Error::new_err(format!("in the argument '{}', {error}", port.name)))
}

pub fn export_elements(elements: Vec<Scalar>) -> Vec<Element> {
    let export = |scalar| match scalar {
        Scalar::Public(int) => Element::Public(int.unsigned().clone().into()),
        Scalar::Secret(ciphertext) => Element::Secret(Ciphertext(ciphertext)),
    };
    elements.into_iter().map(export).collect()
}
