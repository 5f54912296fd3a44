//! Progress and Ctrl-C, during work that has released the GIL.

use std::ops::ControlFlow;

use pyo3::prelude::*;
use scytale_runtime::{self as runtime, Statistics};

use crate::errors::to_python;

pub type Monitor<'a> = &'a mut dyn FnMut(&Statistics) -> ControlFlow<()>;

/// What to call with the number of digits read so far, if anything.
pub type Progress = Option<Py<PyAny>>;

/// Runs `work` with the GIL released. Its monitor stops it on Ctrl-C, or if `progress` raises.
pub fn monitored<T: Send>(
    py: Python<'_>,
    progress: Progress,
    work: impl FnOnce(Monitor) -> runtime::Result<T> + Send,
) -> PyResult<T> {
    let mut interruption = None;
    let mut monitor = |statistics: &Statistics| {
        let reported = Python::attach(|py| {
            py.check_signals()?;
            let call = |report: &Py<PyAny>| report.call1(py, (statistics.digits_read(),));
            progress.as_ref().map(call).transpose()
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
