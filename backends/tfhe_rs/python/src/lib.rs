//! The Python module `scytale._runtime`. `python/scytale/_runtime.pyi` documents it.

mod evaluator;
mod keys;
mod program;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;

pyo3::create_exception!(
    scytale._runtime,
    Error,
    PyException,
    "A bad file, key or value, or a failure while running."
);

fn to_python(error: impl Into<scytale_runtime::Error>) -> PyErr {
    Error::new_err(error.into().to_string())
}

#[pymodule]
mod _runtime {
    #[pymodule_export]
    use crate::Error;
    #[pymodule_export]
    use crate::evaluator::Evaluator;
    #[pymodule_export]
    use crate::keys::{Ciphertext, ClientKey, ServerKey};
    #[pymodule_export]
    use crate::program::{Parameters, Port, Program};
}
