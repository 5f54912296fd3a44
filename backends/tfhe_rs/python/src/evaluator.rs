//! Evaluation, with progress and Ctrl-C.

use std::ops::ControlFlow;

use pyo3::prelude::*;
use scytale_runtime::{self as runtime, BigInt, Int, Port, Row, Scalar, Signature, Statistics};

use crate::keys::{Ciphertext, ServerKey};
use crate::program::Program;
use crate::{Error, to_python};

/// One element of an argument or a result.
#[derive(IntoPyObject)]
pub enum Element {
    Secret(Ciphertext),
    Public(BigInt),
}

#[pyclass(frozen, module = "scytale._runtime")]
pub struct Evaluator(runtime::Evaluator);

#[pymethods]
impl Evaluator {
    #[new]
    #[pyo3(signature = (key, threads = None))]
    fn new(py: Python<'_>, key: &ServerKey, threads: Option<BigInt>) -> PyResult<Self> {
        let evaluator = py.detach(|| runtime::Evaluator::new(&key.0));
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
        rows: Vec<Vec<Vec<Bound<'_, PyAny>>>>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Vec<Vec<Vec<Element>>>> {
        let signature = program.0.signature();
        let rows = rows.iter().map(|row| import_row(signature, row));
        let rows = rows.collect::<PyResult<Vec<_>>>()?;

        let mut interruption = None;
        let monitor = |statistics: &Statistics| {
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
        let results = py.detach(|| program.0.call_rows(&self.0, &rows, monitor));
        if let Some(interruption) = interruption {
            return Err(interruption);
        }
        let results = results.map_err(to_python)?;
        let export_row = |row: Row| row.into_iter().map(export_elements).collect();
        Ok(results.into_iter().map(export_row).collect())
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

fn import_row(signature: &Signature, row: &[Vec<Bound<'_, PyAny>>]) -> PyResult<Row> {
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
