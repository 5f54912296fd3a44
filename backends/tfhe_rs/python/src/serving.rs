//! What only `scytale serve` and its clients need.

use std::num::NonZeroUsize;
use std::sync::Arc;

use pyo3::prelude::*;
use scytale_runtime::{self as runtime, FileError, FileKind, Header};

use crate::errors::to_python;
use crate::keys::ClientKey;
use crate::parameters::Parameters;

/// More than a key's file holds beside its ciphertexts, and than its expansion adds in tables.
const KEY_OVERHEAD_BYTES: (usize, usize) = (64 << 10, 8 << 20);

#[pyclass(frozen, module = "scytale._runtime")]
pub struct Cores(pub Arc<runtime::Cores>);

#[pymethods]
impl Cores {
    #[new]
    fn new(count: NonZeroUsize) -> Self {
        Self(Arc::new(runtime::Cores::new(count)))
    }

    fn run(&self, py: Python<'_>, work: Py<PyAny>) -> PyResult<Py<PyAny>> {
        py.detach(|| self.0.run(|| Python::attach(|py| work.call0(py))))
    }
}

#[pyfunction]
pub fn credential(key: &ClientKey, host: &str) -> PyResult<String> {
    key.0.credential(host).map_err(to_python)
}

#[pyfunction]
pub fn check_security(parameters: &Parameters) -> PyResult<()> {
    parameters.0.check_security().map_err(to_python)
}

#[pyfunction]
pub fn server_key_header(start: &[u8], file_bytes: u64) -> PyResult<[u8; 32]> {
    let header = Header::parse(start).map_err(to_python)?;
    let expected = FileKind::ServerKey;
    match FileKind::of(start) {
        Some(FileKind::ServerKey) => header.check_size(file_bytes),
        Some(found) => Err(FileError::WrongKind { expected, found }),
        None => Err(FileError::Foreign),
    }
    .map_err(to_python)?;
    Ok(header.parameters_hash())
}

#[pyfunction]
pub fn server_key_bytes(parameters: &Parameters) -> (usize, usize) {
    let set = &parameters.0;
    let (n, k) = (set.lwe_dimension(), set.glwe_dimension());
    let size = set.polynomial_size();
    // The bodies of the lists in docs/reference/files.md. Expansion adds their masks.
    let keyswitch = set.keyswitch().levels * k * size * size_of::<u32>();
    let ring = |rows: usize| rows * size * size_of::<u64>();
    let bootstrap = ring(set.bootstrap().levels * n * (k + 1));
    let trace = ring(set.trace().levels * size.ilog2() as usize * k);
    let scheme_switch = ring(set.scheme_switch().levels * k * k);

    let file = keyswitch + bootstrap + trace + scheme_switch + KEY_OVERHEAD_BYTES.0;
    // The trace may be held twice, and each time split in two.
    let expanded = keyswitch * (n + 1) + (bootstrap + 4 * trace + scheme_switch) * (k + 1);
    (file, file + expanded + KEY_OVERHEAD_BYTES.1)
}
