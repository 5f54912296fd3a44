//! The errors of the client and the runtime, and their classes.

use crate::{Check, FileKind, KeyIdentity, ParameterError};

/// Returns a formatted `String` as the error unless a condition holds.
#[doc(hidden)]
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

/// A result whose error is Scytale's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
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
    /// A program file has a sound header and checksum, but breaks a rule of the format.
    #[error("invalid program: {0}")]
    InvalidProgram(String),
    /// A program broke a rule while it ran, so its compiler is at fault.
    #[error("invalid program: {0}")]
    Miscompiled(String),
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

/// Whose fault an [`Error`] is, so that a server can choose its reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorClass {
    /// A value, an option or a kind of file is not what the call takes.
    BadInput,
    /// A ciphertext or a program does not go with the key.
    WrongKey,
    /// A file is not whole and sound.
    DamagedFile,
    /// The program's source would have raised or aborted.
    FailedCheck,
    /// The caller stopped the work, or the machine's files failed it.
    Environment,
    /// A bug in Scytale or in a back end.
    Internal,
}

impl Error {
    /// Whose fault it is.
    pub fn class(&self) -> ErrorClass {
        use FileError::{TooLarge, UnknownKind, Version, WrongKind};
        match self {
            Self::File(TooLarge { .. } | WrongKind { .. } | UnknownKind(_) | Version { .. })
            | Self::WouldOverwrite
            | Self::Parameters(_)
            | Self::Argument(_)
            | Self::Trap(_) => ErrorClass::BadInput,
            Self::WrongParameters { .. } | Self::WrongKey { .. } => ErrorClass::WrongKey,
            Self::File(_) | Self::InvalidFile { .. } | Self::InvalidProgram(_) => {
                ErrorClass::DamagedFile
            }
            Self::Check(_) => ErrorClass::FailedCheck,
            Self::Io(_) | Self::Stopped => ErrorClass::Environment,
            Self::Miscompiled(_) | Self::Backend(_) => ErrorClass::Internal,
        }
    }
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
