//! Implements `Cluster` by a Python object, which sends pieces to the workers.

use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use scytale_runtime::{Cluster, ClusterSize, Error, Result};

/// Wraps what `_runtime.pyi` calls a `_Transport`.
pub struct Transport {
    object: Py<PyAny>,
    size: ClusterSize,
    /// What Python raised, which stopped the run.
    exception: Option<PyErr>,
}

impl Transport {
    pub fn new(py: Python<'_>, object: Py<PyAny>) -> PyResult<Self> {
        Ok(Self {
            size: read_size(object.bind(py))?,
            object,
            exception: None,
        })
    }

    /// Raises again what Python raised.
    pub fn finish(self) -> PyResult<()> {
        self.exception.map_or(Ok(()), Err)
    }

    fn call<T>(&mut self, call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> Result<T> {
        let outcome = Python::attach(|py| {
            let value = call(self.object.bind(py))?;
            self.size = read_size(self.object.bind(py))?;
            Ok(value)
        });
        outcome.map_err(|exception| {
            self.exception = Some(exception);
            Error::Stopped
        })
    }
}

fn read_size(object: &Bound<'_, PyAny>) -> PyResult<ClusterSize> {
    let (workers, threads) = object.call_method0("size")?.extract()?;
    Ok(ClusterSize { workers, threads })
}

impl Cluster for Transport {
    fn size(&self) -> ClusterSize {
        self.size
    }

    fn send(&mut self, ticket: u64, piece: Vec<u8>) -> Result<()> {
        self.call(|object| {
            let piece = PyBytes::new(object.py(), &piece);
            object.call_method1("send", (ticket, piece)).map(drop)
        })
    }

    fn receive(&mut self, patience: Duration) -> Result<Option<(u64, Vec<u8>)>> {
        self.call(|object| {
            let received = object.call_method1("receive", (patience.as_secs_f64(),))?;
            let received: Option<(u64, Bound<'_, PyBytes>)> = received.extract()?;
            Ok(received.map(|(ticket, reply)| (ticket, reply.as_bytes().to_vec())))
        })
    }
}
