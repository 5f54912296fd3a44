//! Keys, signatures and ciphertexts as files. docs/files.md has the formats.

pub(crate) mod transit;

mod batch;
mod bundle;
mod disk;
mod header;
mod keys;
mod partial;
mod payload;
mod signature;
mod values;

pub use batch::BatchReader;
pub use header::FileKind;

use std::path::Path;

use zeroize::Zeroizing;

use crate::Result;

/// The contents of a file. They may be a secret key, so they are wiped when dropped.
pub type FileBytes = Zeroizing<Vec<u8>>;

/// What can be kept in a file.
pub trait Persist: Sized {
    /// The kind of that file.
    const KIND: FileKind;

    /// The contents of its file.
    fn to_bytes(&self) -> Result<FileBytes>;

    /// Reads and checks the contents of a file.
    fn from_bytes(file: &[u8]) -> Result<Self>;

    /// Reads a file. One that is not sound is refused before it is in memory.
    fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&Self::KIND.read(path)?)
    }

    /// Writes a file, whole or not at all. A key replaces no file, and no file
    /// replaces a key. Only its owner may read a client key.
    fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        disk::write(path.as_ref(), Self::KIND, &self.to_bytes()?, false)
    }

    /// As [`Self::save`], but replaces whatever file is there.
    fn save_over(&self, path: impl AsRef<Path>) -> Result<()> {
        disk::write(path.as_ref(), Self::KIND, &self.to_bytes()?, true)
    }
}
