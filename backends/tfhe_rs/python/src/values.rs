//! Python's values, to and from the client crate's.
//!
//! `scytale.values.arrays` has already made lists and dicts of arrays and records.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyInt, PyList, PyString};
use pyo3::{IntoPyObjectExt, intern};
use scytale_runtime::{BigInt, Given, Real, Value, parse_integer};

/// Any object, and the text that it was read from, if an error should quote that.
pub struct Object<'a, 'py>(pub Bound<'py, PyAny>, pub Option<&'a str>);

impl<'py> Object<'_, 'py> {
    fn attribute(&self, name: &Bound<'py, PyString>) -> Option<Bound<'py, PyAny>> {
        // Most values are of these types, and a failed look-up is slow.
        let is_plain = self.0.is_exact_instance_of::<PyString>()
            || self.0.is_exact_instance_of::<PyInt>()
            || self.0.is_exact_instance_of::<PyList>();
        (!is_plain).then(|| self.0.getattr(name).ok()).flatten()
    }

    /// Whether it is text from a file or a command line, which may spell an integer.
    fn is_written(&self) -> bool {
        self.attribute(intern!(self.0.py(), "is_written")).is_some()
    }
}

impl Given for Object<'_, '_> {
    fn integer(&self) -> Option<BigInt> {
        let Ok(int) = self.0.cast::<PyInt>() else {
            return parse_integer(&self.text().filter(|_| self.is_written())?);
        };
        // The general conversion goes through Python's `to_bytes`, which is slow.
        (int.extract::<i64>().map(BigInt::from))
            .or_else(|_| int.extract())
            .ok()
    }

    fn real(&self) -> Option<Real> {
        if let Ok(float) = self.0.cast::<PyFloat>() {
            return Some(Real::Float(float.value()));
        }
        let ratio = self.attribute(intern!(self.0.py(), "as_integer_ratio"))?;
        let (numerator, denominator): (_, BigInt) = ratio.call0().ok()?.extract().ok()?;
        (denominator > BigInt::ZERO).then_some(Real::Ratio(numerator, denominator))
    }

    fn text(&self) -> Option<String> {
        self.0.cast::<PyString>().ok()?.extract().ok()
    }

    fn bytes(&self) -> Option<Vec<u8>> {
        Some(self.0.cast::<PyBytes>().ok()?.as_bytes().into())
    }

    fn date(&self) -> Option<String> {
        let write = self.attribute(intern!(self.0.py(), "isoformat"))?;
        write.call0().ok()?.extract().ok()
    }

    fn member(&self) -> Option<String> {
        let name = self.attribute(intern!(self.0.py(), "_name_"))?;
        name.extract().ok()
    }

    fn items(&self) -> Option<impl ExactSizeIterator<Item = Self>> {
        let list = match self.bytes() {
            Some(bytes) => PyList::new(self.0.py(), bytes).ok()?,
            None => self.0.cast::<PyList>().ok()?.clone(),
        };
        Some(list.into_iter().map(|item| Self(item, None)))
    }

    fn fields(&self) -> Option<Vec<(String, Self)>> {
        if let Ok(dict) = self.0.cast::<PyDict>() {
            let pairs = dict.iter();
            return Some((pairs.map(|(key, item)| (key.to_string(), Self(item, None)))).collect());
        }
        let names = self.attribute(intern!(self.0.py(), "names"))?;
        let names: Vec<String> = names.extract().ok()?;
        Some(names.into_iter().zip(self.items()?).collect())
    }

    fn is_tuple(&self) -> bool {
        let flag = self.attribute(intern!(self.0.py(), "is_tuple"));
        flag.is_some_and(|flag| flag.is_truthy().unwrap_or(false))
    }

    fn quote(&self) -> String {
        if let Some(text) = self.text() {
            return format!("'{}'", text.escape_debug());
        }
        match (self.integer(), self.1) {
            (Some(_), Some(spelling)) => spelling.into(),
            (Some(integer), None) => integer.to_string(),
            (None, _) => self.0.to_string(),
        }
    }
}

pub fn export_integer<'py>(py: Python<'py>, integer: &BigInt) -> PyResult<Bound<'py, PyAny>> {
    match i64::try_from(integer) {
        Ok(small) => small.into_bound_py_any(py),
        Err(_) => integer.into_bound_py_any(py),
    }
}

/// Only Python's plainest types come out. `scytale.values.results` makes the rest of them.
pub fn export<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    let list = |items: &mut dyn Iterator<Item = &Value>| {
        let items = items.map(|item| export(py, item));
        items.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
    };
    match value {
        Value::Integer(integer) | Value::Fixed(integer, _) => export_integer(py, integer),
        Value::Float(float, _) => float.into_bound_py_any(py),
        Value::Text(text) | Value::Member(text) => text.into_bound_py_any(py),
        Value::Bytes(bytes) => Ok(PyBytes::new(py, bytes).into_any()),
        Value::Date(date) => date.to_string().into_bound_py_any(py),
        Value::List(items) => list(&mut items.iter()),
        Value::Record(fields) => list(&mut fields.iter().map(|(_, item)| item)),
    }
}
