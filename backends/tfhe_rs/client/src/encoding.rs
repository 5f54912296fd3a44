//! What the integers of a port stand for. The compiler declares it, as `scytale.encoding`.

use serde::{Deserialize, Serialize};

use crate::value::{DATE_WIDTH, length_bytes};
use crate::{Port, Step, ensure};

/// How to read a port that holds more than plain integers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Encoding {
    /// IEEE 754, in the format of the port's width.
    Float,
    /// A real number, times a power of two.
    Fixed {
        /// The bits after the point.
        fraction: u32,
    },
    /// UTF-8 along the last dimension: the bytes, zeros, and then the length.
    Text {
        /// The most bytes.
        capacity: usize,
    },
    /// As [`Self::Text`], but any bytes.
    Bytes {
        /// The most bytes.
        capacity: usize,
    },
    /// `year << 10 | month << 6 | day`.
    Date,
    /// The code of a member.
    Enum(Enumeration),
    /// How many rows are in use, of the ports that follow and share its path's start.
    Rows,
    /// A real number on an even grid, as a trained model takes it.
    Quantized(Grid),
}

/// The integer n stands for `offset + scale * n`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// The distance between neighbours, which is positive.
    pub scale: f64,
    /// What 0 stands for.
    pub offset: f64,
}

/// The members of an enum.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Enumeration {
    /// The name of the type.
    pub name: String,
    /// The name of each member.
    pub names: Vec<String>,
    /// What a port holds for each. If there are none, it holds the member's position.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub codes: Vec<i64>,
    /// The value of each in the source, as text, where that is not its code.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
}

impl Enumeration {
    /// What a port holds for the member at this position.
    pub fn code(&self, member: usize) -> i64 {
        self.codes.get(member).copied().unwrap_or(member as i64)
    }
}

impl Port {
    /// Checks that a port from a file can hold what its encoding says.
    pub(crate) fn check_encoding(&self) -> Result<(), String> {
        let fits = match &self.encoding {
            None => true,
            Some(Encoding::Float) => matches!(self.width, 16 | 32 | 64),
            Some(Encoding::Fixed { fraction }) => *fraction <= self.width,
            Some(Encoding::Text { capacity } | Encoding::Bytes { capacity }) => {
                let size = capacity.checked_add(length_bytes(*capacity));
                let arrays = self.path.iter().filter(|step| **step == Step::Element);
                self.width == 8
                    && self.shape.last() == size.as_ref()
                    && arrays.count() < self.shape.len()
            }
            Some(Encoding::Date) => self.width == DATE_WIDTH,
            Some(Encoding::Enum(members)) => [members.codes.len(), members.values.len()]
                .iter()
                .all(|&length| length == 0 || length == members.names.len()),
            Some(Encoding::Quantized(Grid { scale, offset })) => {
                *scale > 0.0 && scale.is_finite() && offset.is_finite()
            }
            Some(Encoding::Rows) => self.shape.is_empty() && self.path.len() == 1,
        };
        let name = self.name.escape_debug();
        ensure!(fits, "the type of '{name}' does not fit its encoding");
        Ok(())
    }

    /// Whether the same bits mean the same in both.
    pub(crate) fn reads_like(&self, other: &Self) -> bool {
        match (&self.encoding, &other.encoding) {
            (Some(Encoding::Enum(own)), Some(Encoding::Enum(other))) => {
                let mut members = own.names.iter().zip(&other.names).enumerate();
                own.names.len() <= other.names.len()
                    && members.all(|(at, (x, y))| x == y && own.code(at) == other.code(at))
            }
            (Some(Encoding::Text { .. }), Some(Encoding::Bytes { .. })) => true,
            // In C, an enum is an integer.
            (Some(Encoding::Enum(members)), None) | (None, Some(Encoding::Enum(members))) => {
                members.values.is_empty()
            }
            (own, other) => own == other,
        }
    }

    /// Whether it says how many rows of a table are in use.
    pub fn counts_rows(&self) -> bool {
        self.encoding == Some(Encoding::Rows)
    }
}
