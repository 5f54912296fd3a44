//! The three keys.

use pyo3::prelude::*;
use scytale_runtime::{self as runtime, BigInt, BigUint, Encryptor, Int};

use crate::ciphertext::{Ciphertext, KeyIdentity};
use crate::errors::{Error, to_python};
use crate::files::persistent_methods;
use crate::parameters::Parameters;

/// How many integers are encrypted or decrypted between looks for Ctrl-C.
const CHUNK: usize = 64;
/// The same where they share masks. So many leave little of a mask unused.
const SHARING_CHUNK: usize = 8192;

#[pyclass(frozen, module = "scytale._runtime")]
pub struct ServerKey(pub runtime::ServerKey);

persistent_methods!(ServerKey {
    fn pack(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.pack()).map_err(to_python)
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

    #[pyo3(signature = (ports, form = "fresh"))]
    fn encrypt(&self, py: Python<'_>, ports: Vec<Clear>, form: &str) -> PyResult<Vec<Vec<Ciphertext>>> {
        match form {
            "fresh" => encrypt(py, &self.0, ports, SHARING_CHUNK),
            "digits" => encrypt(py, &self.0.with_digits(), ports, SHARING_CHUNK),
            "selectors" => Err(Error::new_err(
                "only the client key can encrypt selectors, and this is a public key",
            )),
            _ => Err(Error::new_err(format!("there is no form {form:?}"))),
        }
    }
});

#[pyclass(frozen, module = "scytale._runtime")]
pub struct ClientKey(pub runtime::ClientKey);

persistent_methods!(ClientKey {
    #[staticmethod]
    #[pyo3(signature = (parameters, allow_insecure = false))]
    fn generate(py: Python<'_>, parameters: &Parameters, allow_insecure: bool) -> PyResult<Self> {
        if !allow_insecure && let Err(weakness) = parameters.0.check_security() {
            let remedy = "for tests only, --allow-insecure-parameters accepts it";
            return Err(Error::new_err(format!("{weakness} ({remedy})")));
        }
        let key = py.detach(|| runtime::ClientKey::generate_insecure(&parameters.0));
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

    #[pyo3(signature = (ports, form = "fresh"))]
    fn encrypt(&self, py: Python<'_>, ports: Vec<Clear>, form: &str) -> PyResult<Vec<Vec<Ciphertext>>> {
        match form {
            "fresh" => encrypt(py, &self.0, ports, SHARING_CHUNK),
            "digits" => encrypt(py, &self.0.with_digits(), ports, CHUNK),
            "selectors" => encrypt(py, &self.0.with_selectors(), ports, 1),
            _ => Err(Error::new_err(format!("there is no form {form:?}"))),
        }
    }

    fn decrypt(&self, py: Python<'_>, values: Vec<Ciphertext>) -> PyResult<Vec<BigUint>> {
        map_detached(py, &values, CHUNK, |values| {
            let ints = self.0.decrypt_ints(values.iter().map(|value| &value.0))?;
            Ok(ints.iter().map(|int| int.unsigned().clone()).collect())
        })
    }
});

/// A port's elements, and their width.
type Clear = (Vec<BigInt>, u32);

/// Encrypts all ports together, so that they share masks.
fn encrypt(
    py: Python<'_>,
    key: &(impl Encryptor + Sync),
    ports: Vec<Clear>,
    chunk: usize,
) -> PyResult<Vec<Vec<Ciphertext>>> {
    let lengths: Vec<_> = ports.iter().map(|(values, _)| values.len()).collect();
    let mut ints = Vec::new();
    for (values, width) in ports {
        for value in values {
            ints.push(Int::exact(width, value).map_err(to_python)?);
        }
    }
    let all = map_detached(py, &ints, chunk, |ints| key.encrypt_ints(ints))?;
    let mut all = all.into_iter().map(Ciphertext);
    let port = |length| all.by_ref().take(length).collect();
    Ok(lengths.into_iter().map(port).collect())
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
