//! What can go wrong.

use scytale_kernel::ParameterError;

use crate::{Check, FileKind, KeyIdentity};

/// Returns a formatted `String` as the error unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

/// A result whose error is the runtime's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call into the runtime failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file is not a whole and sound one of the expected kind.
    #[error(transparent)]
    File(#[from] FileError),
    /// A file has a sound header and checksum, but breaks a rule of its format.
    #[error("invalid {kind} file: {reason}")]
    InvalidFile {
        /// The kind of file.
        kind: FileKind,
        /// The rule that it breaks.
        reason: String,
    },
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Saving would have replaced a key, or put a key in another file's place.
    #[error("the file exists; a key is overwritten, or overwrites, only on request")]
    WouldOverwrite,
    /// A parameter set is broken.
    #[error(transparent)]
    Parameters(#[from] ParameterError),
    /// A program breaks a rule of the format, so its compiler is at fault.
    #[error("invalid program: {0}")]
    InvalidProgram(String),
    /// A key and a program have different parameters.
    #[error(
        "the program was compiled for the parameter set '{program}', \
         but the key's set, '{key}', has other values"
    )]
    WrongParameters {
        /// The name of the program's set.
        program: String,
        /// The name of the key's set.
        key: String,
    },
    /// A ciphertext met a key that it was not encrypted under.
    #[error("the ciphertext belongs to another key: {found}, not {expected}")]
    WrongKey {
        /// The key that was given.
        expected: KeyIdentity,
        /// The ciphertext's key.
        found: KeyIdentity,
    },
    /// An argument or an option has a bad value.
    #[error("{0}")]
    Argument(String),
    /// The source would have raised or aborted. A call gives this for a cause in the
    /// clear, and decryption for a secret one.
    #[error(transparent)]
    Check(#[from] Check),
    /// A public value made the program do something that has no meaning.
    #[error("the program failed: {0}")]
    Trap(String),
    /// A back end could not do its work.
    #[error("{0}")]
    Backend(String),
    /// The caller's monitor asked to stop.
    #[error("the evaluation was stopped")]
    Stopped,
}

/// What is wrong with a file's header or checksum.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The magic number is missing.
    #[error("not a Scytale file")]
    Foreign,
    /// The file ends early.
    #[error("the file is truncated: it has {found} bytes of at least {expected}")]
    Truncated {
        /// The length that the header implies.
        expected: u64,
        /// The file's length.
        found: u64,
    },
    /// The file goes on past its payload.
    #[error("the file is oversized: it has {0} bytes too many")]
    Oversized(u64),
    /// The payload is longer than any of its kind may be.
    #[error("the file is oversized: it holds {found} bytes, but its kind allows {limit}")]
    TooLarge {
        /// The payload's length.
        found: u64,
        /// The longest payload of its kind.
        limit: u64,
    },
    /// The checksum is wrong.
    #[error("the file is damaged: its checksum does not match")]
    Damaged,
    /// The file holds something else.
    #[error("expected a {expected} file, but this is a {found} file")]
    WrongKind {
        /// The kind that was asked for.
        expected: FileKind,
        /// The kind in the header.
        found: FileKind,
    },
    /// The header has a tag that this release does not know.
    #[error("the file has the kind '{0}', which only a newer Scytale can read")]
    UnknownKind(String),
    /// Another release wrote the file.
    #[error(
        "the file has format version {found}, and this Scytale reads version {supported}: {}",
        if found > supported { "it is newer, so upgrade Scytale" } else { "make the file again" }
    )]
    Version {
        /// The version in the header.
        found: u32,
        /// The newest version that this release reads.
        supported: u32,
    },
}
