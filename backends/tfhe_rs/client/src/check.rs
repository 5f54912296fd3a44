//! Checks: the places where a program's source would raise or abort.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

/// A condition that a call must meet. One that failed is an error.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Check {
    /// What kind of fault it catches.
    pub kind: CheckKind,
    /// What the source gives as its message, or the compiler's. A client may read it.
    pub message: Cow<'static, str>,
    /// Where it is in the source. A ciphertext file does not say.
    pub location: Option<Location>,
}

/// What kind of fault a [`Check`] catches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CheckKind {
    /// An `assert` is false.
    Assertion,
    /// A `raise` is reached.
    Raise,
    /// An `abort` or a trap is reached.
    Abort,
    /// An index or a length is out of range.
    Index,
    /// A divisor is zero.
    Division,
    /// An operand is outside what its operation takes.
    Value,
    /// A value does not fit its type.
    Overflow,
    /// A loop needs more rounds than its bound.
    LoopBound,
}

/// A line of a source file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location {
    /// As the compiler was given it.
    pub file: Cow<'static, str>,
    /// From 1.
    pub line: u32,
    /// Says more than the message, and so gives away some of the source, such as an
    /// assertion's condition. It is shown in the message's place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Cow<'static, str>>,
}

impl Check {
    /// A check with no location.
    pub const fn new(kind: CheckKind, message: &'static str) -> Self {
        Self {
            kind,
            message: Cow::Borrowed(message),
            location: None,
        }
    }

    /// A check at a line of a file.
    pub const fn at(kind: CheckKind, message: &'static str, file: &'static str, line: u32) -> Self {
        let file = Cow::Borrowed(file);
        Self {
            kind,
            message: Cow::Borrowed(message),
            location: Some(Location {
                file,
                line,
                detail: None,
            }),
        }
    }

    /// As [`Self::at`], with a [`Location::detail`].
    pub const fn detailed(
        kind: CheckKind,
        message: &'static str,
        file: &'static str,
        line: u32,
        detail: &'static str,
    ) -> Self {
        let (file, detail) = (Cow::Borrowed(file), Some(Cow::Borrowed(detail)));
        Self {
            kind,
            message: Cow::Borrowed(message),
            location: Some(Location { file, line, detail }),
        }
    }

    /// Its detail where the program is at hand, and else its message.
    pub fn text(&self) -> &str {
        let detail = self.location.as_ref().and_then(|at| at.detail.as_deref());
        detail.unwrap_or(&self.message)
    }
}

impl CheckKind {
    /// As the compiler and the files spell it, such as `loop_bound`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Assertion => "assertion",
            Self::Raise => "raise",
            Self::Abort => "abort",
            Self::Index => "index",
            Self::Division => "division",
            Self::Value => "value",
            Self::Overflow => "overflow",
            Self::LoopBound => "loop_bound",
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Location { file, line, .. }) = &self.location {
            write!(f, "{file}:{line}: ")?;
        }
        write!(f, "check failed ({})", self.kind.name().replace('_', " "))?;
        if !self.text().is_empty() {
            write!(f, ": {}", self.text())?;
        }
        Ok(())
    }
}

impl std::error::Error for Check {}
