//! Messages between the processes of a cluster.
//!
//! They hold digits as a ciphertext file does, and simulated ones too. They are never
//! stored, so they have no checksum, and both ends must be of one version.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteArray;

use super::values::{DigitRecord, Reader, ScalarRecord, Shared, Writer};
use super::{Encode, FileKind};
use crate::ciphertext::PortableDigit;
use crate::public_array::{Excerpt, PublicArray};
use crate::{Check, Error, KeyIdentity, Outcome, Parameters, Result, Row, Scalar, ServerKey};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A message about ciphertexts of this key.
pub fn seal(key: &KeyIdentity, contents: &impl Serialize) -> Result<Vec<u8>> {
    let mut message = encode(&(VERSION, ByteArray::new(key.id())))?;
    rmp_serde::encode::write(&mut message, contents).map_err(malformed)?;
    Ok(message)
}

/// The inverse of [`seal`].
pub fn open<T: DeserializeOwned>(key: &KeyIdentity, mut message: &[u8]) -> Result<T> {
    open_start(key, &mut message)
}

/// Leaves in `message` whatever follows the contents.
fn open_start<T: DeserializeOwned>(key: &KeyIdentity, message: &mut &[u8]) -> Result<T> {
    let mut decoder = rmp_serde::Deserializer::new(message);
    let (version, id) = <(String, ByteArray<16>)>::deserialize(&mut decoder).map_err(malformed)?;
    if version != VERSION {
        return Err(Error::Backend(format!(
            "a message of Scytale {version} reached Scytale {VERSION}"
        )));
    }
    if *id != key.id() {
        return Err(malformed("it is for another key"));
    }
    T::deserialize(&mut decoder).map_err(malformed)
}

/// The error for a message that cannot be read.
pub fn malformed(reason: impl std::fmt::Display) -> Error {
    Error::Backend(format!("a message of the cluster is malformed: {reason}"))
}

fn encode(contents: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec(contents).map_err(malformed)
}

/// Bare digits, with no selectors.
#[derive(Serialize, Deserialize)]
pub struct Digits(Shared, Vec<DigitRecord>);

impl Digits {
    /// Each digit keeps the form that it has.
    pub fn pack(digits: &[PortableDigit]) -> Result<Self> {
        let mut writer = Writer::for_transit();
        let records = digits.iter().map(|digit| writer.digit(digit));
        let records = records.collect::<Result<_>>()?;
        Ok(Self(writer.into_shared(), records))
    }

    /// The inverse of [`Self::pack`].
    pub fn unpack(self, key: &KeyIdentity) -> Result<Vec<PortableDigit>> {
        let reader = Reader::new(key, self.0, true).map_err(malformed)?;
        let digits = self.1.into_iter();
        let digits = digits.map(|record| reader.digit(record, Vec::new()));
        let digits = digits.collect::<Option<_>>();
        digits.ok_or_else(|| malformed("a digit does not fit its parameter set"))
    }
}

/// A checkpoint's seals depend on these bytes, so a new field must be left out when empty.
#[derive(Serialize, Deserialize)]
struct Rows {
    shared: Shared,
    /// For each row and port, each element's width and value.
    rows: Vec<Vec<Vec<(u32, ScalarRecord)>>>,
    /// By the number of the row, which is then empty.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    failures: BTreeMap<usize, Check>,
}

/// What follows [`Rows`] in a message whose rows have whole public arrays: each of those, once.
type Arrays = Vec<Excerpt>;

impl KeyIdentity {
    /// The arguments of some calls, for another process of a cluster.
    pub fn pack_rows(&self, rows: &[Row]) -> Result<Vec<u8>> {
        self.pack_outcomes(&rows.iter().cloned().map(Ok).collect::<Vec<_>>())
    }

    /// The inverse of [`Self::pack_rows`].
    pub fn unpack_rows(&self, message: &[u8]) -> Result<Vec<Row>> {
        let outcomes = self.unpack_outcomes(message)?.into_iter();
        outcomes.map(|outcome| Ok(outcome?)).collect()
    }

    /// As [`Self::pack_rows`], for what the calls gave.
    pub fn pack_outcomes(&self, outcomes: &[Outcome]) -> Result<Vec<u8>> {
        let failures = (outcomes.iter().enumerate())
            .filter_map(|(number, outcome)| Some((number, outcome.as_ref().err()?.clone())))
            .collect();
        let rows = outcomes.iter().map(|row| row.clone().unwrap_or_default());
        let (mut writer, mut arrays) = (Writer::for_transit(), Vec::<PublicArray>::new());
        let mut numbers = BTreeMap::new();
        let rows = map_elements(rows.collect(), |scalar| {
            let width = match &scalar {
                Scalar::Public(int) => int.width(),
                Scalar::Secret(ciphertext) => {
                    self.check_owns(ciphertext.identity())?;
                    ciphertext.width()
                }
                Scalar::Array(array) => {
                    let number = *numbers.entry(array.address()).or_insert_with(|| {
                        arrays.push(array.clone());
                        arrays.len() - 1
                    });
                    return Ok((array.width(), ScalarRecord::Array(number)));
                }
            };
            Ok((width, writer.scalar(&scalar)?))
        })?;
        let contents = Rows {
            shared: writer.into_shared(),
            rows,
            failures,
        };
        let mut message = seal(self, &contents)?;
        if !arrays.is_empty() {
            let whole = |array: &PublicArray| array.excerpt(std::iter::once(0..array.len()));
            let arrays: Arrays = arrays.iter().map(whole).collect();
            rmp_serde::encode::write(&mut message, &arrays).map_err(malformed)?;
        }
        Ok(message)
    }

    /// The inverse of [`Self::pack_outcomes`].
    pub fn unpack_outcomes(&self, mut message: &[u8]) -> Result<Vec<Outcome>> {
        let mut contents: Rows = open_start(self, &mut message)?;
        let arrays: Arrays = match message {
            [] => Vec::new(),
            rest => rmp_serde::from_slice(rest).map_err(malformed)?,
        };
        let arrays = arrays.into_iter().map(PublicArray::from_excerpt);
        let arrays = arrays.collect::<Result<Vec<_>, _>>().map_err(malformed)?;
        let reader = Reader::new(self, contents.shared, true).map_err(malformed)?;
        let rows = map_elements(contents.rows, |(width, record)| match record {
            ScalarRecord::Array(number) if number < arrays.len() => {
                Ok(Scalar::Array(arrays[number].clone()))
            }
            record => reader.scalar(record, width).map_err(malformed),
        })?;
        let outcome = |(number, row)| contents.failures.remove(&number).map_or(Ok(row), Err);
        Ok(rows.into_iter().enumerate().map(outcome).collect())
    }
}

fn map_elements<T, U>(
    rows: Vec<Vec<Vec<T>>>,
    mut convert: impl FnMut(T) -> Result<U>,
) -> Result<Vec<Vec<Vec<U>>>> {
    let mut port = |elements: Vec<T>| elements.into_iter().map(&mut convert).collect();
    let row = |ports: Vec<Vec<T>>| ports.into_iter().map(&mut port).collect();
    rows.into_iter().map(row).collect()
}

impl ServerKey {
    /// The key for a worker of a cluster: its file, or for a simulation its identity.
    pub fn pack(&self) -> Result<Vec<u8>> {
        if self.seeded.is_some() {
            return Ok(std::mem::take(&mut *self.to_bytes()?));
        }
        let id = ByteArray::new(self.identity().id());
        encode(&(self.identity.parameters().to_json(), id))
    }

    /// The inverse of [`Self::pack`].
    pub fn unpack(message: &[u8]) -> Result<Self> {
        if FileKind::of(message).is_some() {
            return Self::from_bytes(message);
        }
        let (json, id): (&str, ByteArray<16>) =
            rmp_serde::from_slice(message).map_err(malformed)?;
        let parameters = Parameters::insecure_from_json(json)?;
        let identity = KeyIdentity::new(id.into_array(), &parameters);
        Ok(Self {
            identity,
            seeded: None,
        })
    }
}
