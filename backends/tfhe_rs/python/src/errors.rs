//! The module's exceptions. `_runtime.pyi` says what each is for.

use pyo3::exceptions::{PyException, PyOSError};
use pyo3::prelude::*;
use scytale_runtime::ErrorClass;

use crate::check::Check;

pyo3::create_exception!(scytale._runtime, Error, PyException);
pyo3::create_exception!(scytale._runtime, CheckFailed, Error);
pyo3::create_exception!(scytale._runtime, WrongKey, Error);
pyo3::create_exception!(scytale._runtime, DamagedFile, Error);
pyo3::create_exception!(scytale._runtime, Internal, Error);

pub fn to_python(error: impl Into<scytale_runtime::Error>) -> PyErr {
    let error = error.into();
    let message = error.to_string();
    match error {
        scytale_runtime::Error::Io(cause) => {
            let without_number = message.split(" (os error").next().unwrap_or_default();
            PyOSError::new_err((cause.raw_os_error(), without_number.to_owned()))
        }
        scytale_runtime::Error::Check(check) => CheckFailed::new_err(Check(check)),
        _ => match error.class() {
            ErrorClass::WrongKey => WrongKey::new_err(message),
            ErrorClass::DamagedFile => DamagedFile::new_err(message),
            ErrorClass::Internal => Internal::new_err(message),
            _ => Error::new_err(message),
        },
    }
}
