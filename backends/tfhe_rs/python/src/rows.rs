//! The arguments and results of calls, to and from Python's lists.

use pyo3::prelude::*;
use scytale_runtime::{self as runtime, BigInt, Int, Port, Row, Scalar, Signature};

use crate::check::Check;
use crate::ciphertext::Ciphertext;
use crate::errors::Error;
use crate::public_array::PublicArray;

/// For each call and port, the elements.
pub type Rows<'py> = Vec<Vec<Vec<Bound<'py, PyAny>>>>;

/// One element of an argument or a result.
#[derive(IntoPyObject)]
pub enum Element {
    Secret(Ciphertext),
    Public(BigInt),
    Array(PublicArray),
}

/// One call's results, or the check that it failed in the clear.
#[derive(IntoPyObject)]
pub enum Outcome {
    Results(Vec<Vec<Element>>),
    Failed(Check),
}

pub fn import_rows(signature: &Signature, rows: &Rows) -> PyResult<Vec<Row>> {
    rows.iter().map(|row| import_row(signature, row)).collect()
}

pub fn export_rows(rows: Vec<runtime::Outcome>) -> Vec<Outcome> {
    let export_row = |outcome: runtime::Outcome| match outcome {
        Ok(row) => Outcome::Results(row.into_iter().map(export_elements).collect()),
        Err(check) => Outcome::Failed(Check(check)),
    };
    rows.into_iter().map(export_row).collect()
}

pub fn import_row(signature: &Signature, row: &[Vec<Bound<'_, PyAny>>]) -> PyResult<Row> {
    // An argument with no port stays empty, for the runtime to refuse the count.
    let mut arguments = vec![Vec::new(); row.len()];
    for ((argument, elements), port) in arguments.iter_mut().zip(row).zip(&signature.arguments) {
        let scalars = elements.iter().map(|element| import_scalar(port, element));
        *argument = scalars.collect::<PyResult<_>>()?;
    }
    Ok(arguments)
}

pub fn import_scalar(port: &Port, element: &Bound<'_, PyAny>) -> PyResult<Scalar> {
    if let Ok(ciphertext) = element.cast::<Ciphertext>() {
        return Ok(Scalar::Secret(ciphertext.get().0.clone()));
    }
    if let Ok(array) = element.cast::<PublicArray>() {
        return Ok(Scalar::Array(array.get().0.clone()));
    }
    Int::exact(port.width, element.extract()?)
        .map(Scalar::Public)
        .map_err(|error| Error::new_err(format!("in the argument '{}', {error}", port.name)))
}

pub fn export_elements(elements: Vec<Scalar>) -> Vec<Element> {
    let export = |scalar| match scalar {
        Scalar::Public(int) => Element::Public(int.value(false)),
        Scalar::Secret(ciphertext) => Element::Secret(Ciphertext(ciphertext)),
        Scalar::Array(array) => Element::Array(PublicArray(array)),
    };
    elements.into_iter().map(export).collect()
}
