//! Whole public arrays.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use scytale_runtime::{self as runtime, Int};

use crate::errors::{Error, to_python};

#[pyclass(frozen, module = "scytale._runtime")]
pub struct PublicArray(pub runtime::PublicArray);

#[pymethods]
impl PublicArray {
    #[new]
    fn zeros(width: u32, length: usize) -> PyResult<Self> {
        runtime::check_public_size(width, length).map_err(Error::new_err)?;
        let zero = Int::new(width, 0);
        Ok(Self(runtime::PublicArray::splat(&zero, length)))
    }

    #[getter]
    fn width(&self) -> u32 {
        self.0.width()
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn written(&self, pieces: Vec<(usize, Bound<'_, PyBytes>)>) -> PyResult<Self> {
        let mut changed = self.0.clone();
        for (start, bytes) in pieces {
            changed.write(start, bytes.as_bytes()).map_err(to_python)?;
        }
        Ok(Self(changed))
    }

    fn read(&self, start: usize, stop: usize) -> Vec<u8> {
        Vec::from_iter(self.0.bytes(start..stop.min(self.0.len()))).concat()
    }
}
