//! Keys and ciphertexts.

use pyo3::prelude::*;
use scytale_runtime::{self as runtime, BigInt, BigUint, Int};

use crate::program::Parameters;
use crate::to_python;

/// How many integers are encrypted or decrypted between looks for Ctrl-C.
const CHUNK: usize = 64;

#[pyclass(frozen, module = "scytale._runtime")]
#[derive(Clone)]
pub struct Ciphertext(pub runtime::Ciphertext);

#[pymethods]
impl Ciphertext {
    #[getter]
    fn width(&self) -> u32 {
        self.0.width()
    }

    fn __repr__(&self) -> String {
        format!("<Ciphertext of {} bits>", self.0.width())
    }
}

#[pyclass(frozen, module = "scytale._runtime")]
pub struct ServerKey(pub runtime::ServerKey);

#[pyclass(frozen, module = "scytale._runtime")]
pub struct ClientKey(runtime::ClientKey);

#[pymethods]
impl ClientKey {
    #[staticmethod]
    fn generate(py: Python<'_>, parameters: &Parameters) -> PyResult<Self> {
        let key = py.detach(|| runtime::ClientKey::generate(&parameters.0));
        key.map(Self).map_err(to_python)
    }

    #[staticmethod]
    fn simulated(parameters: &Parameters) -> PyResult<Self> {
        let key = runtime::ClientKey::simulated(&parameters.0);
        key.map(Self).map_err(to_python)
    }

    fn server_key(&self, py: Python<'_>) -> PyResult<ServerKey> {
        let key = py.detach(|| self.0.server_key());
        key.map(ServerKey).map_err(to_python)
    }

    fn encrypt(
        &self,
        py: Python<'_>,
        values: Vec<BigInt>,
        width: u32,
    ) -> PyResult<Vec<Ciphertext>> {
        map_detached(py, &values, |value| {
            let int = Int::exact(width, value.clone())?;
            self.0.encrypt_int(&int).map(Ciphertext)
        })
    }

    fn decrypt(&self, py: Python<'_>, values: Vec<Ciphertext>) -> PyResult<Vec<BigUint>> {
        map_detached(py, &values, |value| {
            Ok(self.0.decrypt_int(&value.0)?.unsigned().clone())
        })
    }
}

/// Applies `work` to each item with the GIL released, and stops on Ctrl-C.
fn map_detached<T: Sync, U: Send>(
    py: Python<'_>,
    items: &[T],
    work: impl Fn(&T) -> runtime::Result<U> + Sync,
) -> PyResult<Vec<U>> {
    let mut results = Vec::with_capacity(items.len());
    for chunk in items.chunks(CHUNK) {
        py.check_signals()?;
        let done = py.detach(|| chunk.iter().map(&work).collect::<runtime::Result<Vec<_>>>());
        results.extend(done.map_err(to_python)?);
    }
    Ok(results)
}
