//! Evaluation.

use pyo3::prelude::*;
use scytale_runtime::{self as runtime, BigInt};

use crate::cluster::Transport;
use crate::errors::{Error, to_python};
use crate::keys::ServerKey;
use crate::monitor::{Monitor, Progress, monitored};
use crate::program::{Program, read_costs};
use crate::rows::{Outcome, Rows, export_rows, import_rows};
use crate::serving::Cores;

#[pyclass(frozen, module = "scytale._runtime")]
pub struct Evaluator(runtime::Evaluator);

#[pymethods]
impl Evaluator {
    #[new]
    #[pyo3(signature = (key, threads = None, *, sanitize = false, cores = None, memory = None))]
    fn new(
        py: Python<'_>,
        key: &ServerKey,
        threads: Option<BigInt>,
        sanitize: bool,
        cores: Option<&Cores>,
        memory: Option<(usize, usize)>,
    ) -> PyResult<Self> {
        let mut evaluator = py.detach(|| runtime::Evaluator::new(&key.0));
        if sanitize {
            evaluator = evaluator.with_sanitizing();
        }
        if let Some(cores) = cores {
            evaluator = evaluator.with_cores(cores.0.clone());
        }
        if let Some(threads) = threads {
            let threads = usize::try_from(&threads)
                .map_err(|_| Error::new_err(format!("there cannot be {threads} threads")))?;
            evaluator = evaluator.with_threads(threads).map_err(to_python)?;
        }
        if let Some((lookahead, kept)) = memory {
            evaluator = evaluator.with_memory(lookahead, kept);
        }
        Ok(Self(evaluator))
    }

    #[pyo3(signature = (program, rows, progress = None))]
    fn evaluate(
        &self,
        py: Python<'_>,
        program: &Program,
        rows: Rows,
        progress: Progress,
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
        rows: Rows,
        transport: Py<PyAny>,
        #[pyo3(from_py_with = read_costs)] costs: runtime::Costs,
        progress: Progress,
    ) -> PyResult<Vec<Outcome>> {
        let rows = import_rows(program.0.signature(), &rows)?;
        let mut transport = Transport::new(py, transport)?;
        let results = monitored(py, progress, |monitor| {
            (program.0).try_spread_rows(&self.0, &mut transport, costs, rows, monitor)
        });
        transport.finish()?;
        results.map(export_rows)
    }

    #[pyo3(signature = (piece, progress = None))]
    fn run_piece(&self, py: Python<'_>, piece: &[u8], progress: Progress) -> PyResult<Vec<u8>> {
        monitored(py, progress, |monitor| self.0.run_piece(piece, monitor))
    }

    #[pyo3(signature = (program, rows, progress = None))]
    fn run_packed(
        &self,
        py: Python<'_>,
        program: &Program,
        rows: &[u8],
        progress: Progress,
    ) -> PyResult<Vec<u8>> {
        let key = self.0.identity();
        monitored(py, progress, |monitor| {
            let rows = key.unpack_rows(rows)?;
            key.pack_outcomes(&program.0.try_rows(&self.0, &rows, monitor)?)
        })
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
    fn expansions(&self) -> u64 {
        self.0.statistics().expansions
    }

    #[getter]
    fn external_products(&self) -> u64 {
        self.0.statistics().external_products
    }
}
