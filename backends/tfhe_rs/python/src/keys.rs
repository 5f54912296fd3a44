//! Keys and ciphertexts.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use scytale_runtime::{self as runtime, BigInt, BigUint, Encryptor, Int};

use crate::evaluator::{Outcome, Rows, export_rows, import_rows};
use crate::files::persistent_methods;
use crate::program::{Parameters, Program};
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

    #[getter]
    fn identity(&self) -> KeyIdentity {
        KeyIdentity(self.0.identity().clone())
    }

    #[getter]
    fn log2_variance(&self) -> f64 {
        self.0.log2_variance()
    }

    #[getter]
    fn has_selectors(&self) -> bool {
        self.0.has_selectors()
    }

    #[getter]
    fn has_status(&self) -> bool {
        self.0.has_status()
    }

    fn __repr__(&self) -> String {
        format!("<Ciphertext of {} bits>", self.0.width())
    }
}

#[pyclass(frozen, module = "scytale._runtime")]
pub struct KeyIdentity(pub runtime::KeyIdentity);

#[pymethods]
impl KeyIdentity {
    #[getter]
    fn id<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.id())
    }

    #[getter]
    fn parameters(&self) -> Parameters {
        Parameters(self.0.parameters().clone())
    }

    fn batch_start<'py>(&self, py: Python<'py>, rows: u64) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(
            py,
            &self.0.batch_start(rows).map_err(to_python)?,
        ))
    }

    fn pack_rows<'py>(
        &self,
        py: Python<'py>,
        program: &Program,
        rows: Rows<Bound<'_, PyAny>>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let rows = import_rows(program.0.signature(), &rows)?;
        let message = py.detach(|| self.0.pack_rows(&rows)).map_err(to_python)?;
        Ok(PyBytes::new(py, &message))
    }

    fn unpack_rows(&self, py: Python<'_>, message: &[u8]) -> PyResult<Vec<Outcome>> {
        let rows = py.detach(|| self.0.unpack_outcomes(message));
        rows.map(export_rows).map_err(to_python)
    }

    fn check_owns(&self, found: &Self) -> PyResult<()> {
        self.0.check_owns(&found.0).map_err(to_python)
    }

    fn check_serves(&self, parameters: &Parameters) -> PyResult<()> {
        self.0.check_serves(&parameters.0).map_err(to_python)
    }
}

#[pyclass(frozen, module = "scytale._runtime")]
pub struct ServerKey(pub runtime::ServerKey);

persistent_methods!(ServerKey {
    fn pack<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let message = py.detach(|| self.0.pack()).map_err(to_python)?;
        Ok(PyBytes::new(py, &message))
    }

    #[staticmethod]
    fn unpack(py: Python<'_>, message: &[u8]) -> PyResult<Self> {
        py.detach(|| runtime::ServerKey::unpack(message)).map(Self).map_err(to_python)
    }

    #[getter]
    fn identity(&self) -> KeyIdentity {
        KeyIdentity(self.0.identity().clone())
    }
});

#[pyclass(frozen, module = "scytale._runtime")]
pub struct PublicKey(runtime::PublicKey);

persistent_methods!(PublicKey {
    #[getter]
    fn identity(&self) -> KeyIdentity {
        KeyIdentity(self.0.identity().clone())
    }

    fn encrypt(&self, py: Python<'_>, values: Vec<BigInt>, width: u32) -> PyResult<Vec<Ciphertext>> {
        // So many integers fill their shared masks, whatever their width.
        let chunk = self.0.identity().parameters().mask_len();
        encrypt(py, &self.0, &values, width, chunk)
    }
});

#[pyclass(frozen, module = "scytale._runtime")]
pub struct ClientKey(runtime::ClientKey);

persistent_methods!(ClientKey {
    #[staticmethod]
    #[pyo3(signature = (parameters, allow_insecure = false))]
    fn generate(py: Python<'_>, parameters: &Parameters, allow_insecure: bool) -> PyResult<Self> {
        let generate = if allow_insecure {
            runtime::ClientKey::generate_insecure
        } else {
            runtime::ClientKey::generate
        };
        let key = py.detach(|| generate(&parameters.0));
        key.map(Self).map_err(to_python)
    }

    #[staticmethod]
    fn simulated(parameters: &Parameters) -> PyResult<Self> {
        let key = runtime::ClientKey::simulated(&parameters.0);
        key.map(Self).map_err(to_python)
    }

    #[getter]
    fn identity(&self) -> KeyIdentity {
        KeyIdentity(self.0.identity().clone())
    }

    fn server_key(&self, py: Python<'_>) -> PyResult<ServerKey> {
        let key = py.detach(|| self.0.server_key());
        key.map(ServerKey).map_err(to_python)
    }

    fn public_key(&self, py: Python<'_>) -> PyResult<PublicKey> {
        let key = py.detach(|| self.0.public_key());
        key.map(PublicKey).map_err(to_python)
    }

    fn encrypt(&self, py: Python<'_>, values: Vec<BigInt>, width: u32) -> PyResult<Vec<Ciphertext>> {
        encrypt(py, &self.0, &values, width, CHUNK)
    }

    fn encrypt_selectors(&self, py: Python<'_>, values: Vec<BigInt>, width: u32) -> PyResult<Vec<Ciphertext>> {
        encrypt(py, &self.0.with_selectors(), &values, width, 1)
    }

    fn decrypt(&self, py: Python<'_>, values: Vec<Ciphertext>) -> PyResult<Vec<BigUint>> {
        map_detached(py, &values, CHUNK, |values| {
            let ints = self.0.decrypt_ints(values.iter().map(|value| &value.0))?;
            Ok(ints.iter().map(|int| int.unsigned().clone()).collect())
        })
    }
});

fn encrypt(
    py: Python<'_>,
    key: &(impl Encryptor + Sync),
    values: &[BigInt],
    width: u32,
    chunk: usize,
) -> PyResult<Vec<Ciphertext>> {
    map_detached(py, values, chunk, |values| {
        let ints = values.iter().map(|value| Int::exact(width, value.clone()));
        let ciphertexts = key.encrypt_ints(&ints.collect::<runtime::Result<Vec<_>>>()?)?;
        Ok(ciphertexts.into_iter().map(Ciphertext).collect())
    })
}

/// Applies `work` to each chunk of items with the GIL released, and stops on Ctrl-C.
fn map_detached<T: Sync, U: Send>(
    py: Python<'_>,
    items: &[T],
    chunk: usize,
    work: impl Fn(&[T]) -> runtime::Result<Vec<U>> + Sync,
) -> PyResult<Vec<U>> {
    let mut results = Vec::with_capacity(items.len());
    for chunk in items.chunks(chunk) {
        py.check_signals()?;
        results.extend(py.detach(|| work(chunk)).map_err(to_python)?);
    }
    Ok(results)
}
