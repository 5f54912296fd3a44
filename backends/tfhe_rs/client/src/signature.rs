//! What a program takes and returns.

use serde::{Deserialize, Serialize};

use crate::ensure;
use crate::int::MAX_WIDTH;
use crate::public_array::{PublicArray, check_public_size};
use crate::{Check, Ciphertext, Encoding, Int, Step};

const MAX_ARRAY_LENGTH: usize = 1 << 24;
const MAX_ARRAY_BITS: u64 = 1 << 30;
/// The most dimensions that NumPy allows.
const MAX_RANK: usize = 64;
const MAX_EMPTY_ROWS: usize = 1024;

/// A program's name, arguments and results, as its source declared them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Signature {
    /// The entry function's name.
    pub name: String,
    /// The arguments, in order.
    pub arguments: Vec<Port>,
    /// The results, in order.
    pub results: Vec<Port>,
}

/// One argument or result.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Port {
    /// Its name in the source, or one that the compiler made up.
    pub name: String,
    /// The number of bits in each element.
    pub width: u32,
    /// How the source reads those bits.
    pub signedness: Signedness,
    /// The dimensions. A scalar has none.
    pub shape: Vec<usize>,
    /// Whether it is encrypted.
    pub secret: bool,
    /// The noise of a secret result, or the most that a secret argument may have.
    pub prediction: Option<Prediction>,
    /// For a field of a struct, the way to it from what the source declares. Else empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<Step>,
    /// The name of the type of each record on its path, if the source names them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub records: Vec<String>,
    /// What its integers stand for, if they are not just integers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoding: Option<Encoding>,
    /// Whether each element of this result gets the noise bound that its run has tracked.
    /// Only a program file has it.
    #[serde(default, skip_serializing)]
    pub tracked: bool,
}

/// How the source reads an integer's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Signedness {
    /// Each op decides, as with MLIR's `iN`.
    Signless,
    /// Two's complement.
    Signed,
    /// Never negative.
    Unsigned,
}

/// What the compiler's noise analysis says of a bootstrap or a result.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// The log2 of the probability that it goes wrong.
    pub log2_failure: f64,
    /// The log2 of its noise's variance, on the unit torus.
    pub log2_variance: f64,
    /// For a result that has room for fresh noise, the log2 of its variance with that noise.
    #[serde(default)]
    pub log2_flooded_variance: Option<f64>,
    /// For a bootstrap, its place among those of the program file.
    #[serde(skip)]
    pub site: u32,
}

/// One element of an argument or a result.
#[derive(Clone, Debug)]
pub enum Scalar {
    /// In the clear.
    Public(Int),
    /// Encrypted.
    Secret(Ciphertext),
    /// All elements of a public argument at once. It stands alone, and is never a result.
    Array(PublicArray),
}

impl Scalar {
    /// Its value, if it is one integer in the clear.
    pub fn as_public(&self) -> Option<&Int> {
        match self {
            Self::Public(int) => Some(int),
            Self::Secret(_) | Self::Array(_) => None,
        }
    }

    /// Its ciphertext, if it is encrypted.
    pub fn as_secret(&self) -> Option<&Ciphertext> {
        match self {
            Self::Secret(ciphertext) => Some(ciphertext),
            Self::Public(_) | Self::Array(_) => None,
        }
    }
}

/// The arguments or the results of one call: for each port, its elements in
/// row-major order. A scalar has one.
pub type Row = Vec<Vec<Scalar>>;

/// The results of one call, or the check that it failed in the clear.
pub type Outcome = Result<Row, Check>;

impl Port {
    /// A port with no prediction.
    pub fn new(
        name: &str,
        width: u32,
        signedness: Signedness,
        shape: &[usize],
        secret: bool,
    ) -> Self {
        Self {
            name: name.into(),
            width,
            signedness,
            shape: shape.into(),
            secret,
            prediction: None,
            path: Vec::new(),
            records: Vec::new(),
            encoding: None,
            tracked: false,
        }
    }

    /// The number of elements.
    pub fn length(&self) -> usize {
        let dimensions = self.shape.iter();
        dimensions.fold(1, |length, &size| length.saturating_mul(size))
    }

    pub(crate) fn without_prediction(&self) -> Self {
        Self {
            prediction: None,
            tracked: false,
            ..self.clone()
        }
    }

    /// Checks a port from outside a program against a program's limits.
    pub(crate) fn check_size(&self) -> Result<(), String> {
        let rank = self.shape.len();
        ensure!(
            rank <= MAX_RANK,
            "an array has {rank} dimensions, past the limit of {MAX_RANK}"
        );
        self.check_encoding()?;
        // An empty array takes no room in a file, but a reader may list its rows.
        let rows = self.shape.iter().map(|&size| size.max(1));
        let most = match self.shape.first() {
            // A table with no rows has none to list, however wide they would be.
            Some(0) if !self.path.is_empty() => MAX_ARRAY_LENGTH,
            _ => MAX_EMPTY_ROWS,
        };
        ensure!(
            self.length() > 0 || rows.fold(1, usize::saturating_mul) <= most,
            "an empty array has more than {most} rows"
        );
        match self.secret {
            true => check_size(self.width, self.length()),
            false => check_public_size(self.width, self.length()),
        }
    }

    pub(crate) fn check_argument(&self, elements: &[Scalar]) -> Result<(), String> {
        let Self { name, width, .. } = self;
        let (expected, found) = match elements {
            [Scalar::Array(array)] => (self.length(), array.len()),
            _ => (self.length(), elements.len()),
        };
        ensure!(
            found == expected,
            "the argument '{name}' has {expected} elements, but {found} were given"
        );
        for element in elements {
            let (secret, found) = match element {
                Scalar::Public(int) => (false, int.width()),
                Scalar::Secret(ciphertext) => (true, ciphertext.width()),
                Scalar::Array(array) if elements.len() == 1 => (false, array.width()),
                Scalar::Array(_) => return Err(format!("an element of '{name}' is an array")),
            };
            ensure!(
                secret == self.secret,
                "the argument '{name}' is {}",
                if self.secret {
                    "secret, so it must be encrypted"
                } else {
                    "public, so it must not be encrypted"
                }
            );
            ensure!(
                found == *width,
                "the argument '{name}' has {width} bits, but a value of {found} was given"
            );
        }
        Ok(())
    }
}

/// Checks an array of so many integers against the limits of a program.
pub fn check_size(width: u32, length: usize) -> Result<(), String> {
    ensure!(
        (1..=MAX_WIDTH).contains(&width),
        "an integer has 1 to {MAX_WIDTH} bits, not {width}"
    );
    ensure!(
        length <= MAX_ARRAY_LENGTH && u64::from(width) * length as u64 <= MAX_ARRAY_BITS,
        "an array of {length} x i{width} is past the limit of {MAX_ARRAY_LENGTH} elements or {MAX_ARRAY_BITS} bits"
    );
    Ok(())
}

impl Signature {
    /// Its arguments, then its results.
    pub fn ports_mut(&mut self) -> impl Iterator<Item = &mut Port> {
        self.arguments.iter_mut().chain(&mut self.results)
    }

    /// Whether a call returns anything encrypted.
    pub fn has_secret_results(&self) -> bool {
        (self.results.iter()).any(|port| port.secret && port.length() > 0)
    }

    /// Checks that a row has this signature's arguments.
    pub fn check_arguments(&self, row: &Row) -> Result<(), String> {
        let (name, expected, found) = (&self.name, self.arguments.len(), row.len());
        ensure!(
            found == expected,
            "'{name}' takes {expected} arguments, but {found} were given"
        );
        let mut arguments = self.arguments.iter().zip(row);
        arguments.try_for_each(|(port, elements)| port.check_argument(elements))
    }
}
