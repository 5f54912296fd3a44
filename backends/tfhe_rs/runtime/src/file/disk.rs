//! Reading without trusting a file's size, and writing whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::FileBytes;
use super::header::{FileKind, HEADER_BYTES, Header};
use super::partial::PartialFile;
use crate::{Error, FileError, Result};

/// A larger payload is checked as a stream before there is room for it.
const SMALL_PAYLOAD_BYTES: u64 = 1 << 20;

impl FileKind {
    /// The kind that a regular file claims to be. Nothing else is checked.
    pub fn of_file(path: impl AsRef<Path>) -> Option<Self> {
        Self::of(&peek(path.as_ref())?)
    }

    /// The version that a regular file claims to have. Nothing else is checked.
    pub fn version_of_file(path: impl AsRef<Path>) -> Option<u32> {
        Some(Header::parse(&peek(path.as_ref())?).ok()?.version())
    }

    /// Reads a file of this kind, for `from_bytes`. A large regular file must
    /// pass every check of its header first. A pipe is read only as far as its
    /// header says, and takes memory only as its bytes arrive.
    pub fn read(self, path: impl AsRef<Path>) -> Result<FileBytes> {
        let mut file = File::open(path)?;
        let start = read_start(&file)?;
        let header = Header::parse(&start)?;
        let length = header.payload_bytes();
        // Its rows would otherwise pass for bytes too many.
        if let Some(found @ Self::Batch) = Self::of(&start) {
            let expected = self;
            return Err(FileError::WrongKind { expected, found }.into());
        }

        let metadata = file.metadata()?;
        let room = if metadata.is_file() {
            header.check_size(metadata.len())?;
            if length > SMALL_PAYLOAD_BYTES {
                header.check_stream(self, &file)?;
                file.seek(SeekFrom::Start(HEADER_BYTES as u64))?;
            }
            length
        } else {
            header.check_limit()?;
            length.min(SMALL_PAYLOAD_BYTES)
        };

        // A buffer that grew would leave copies of a secret key behind.
        let mut bytes = FileBytes::default();
        let reserved = bytes.try_reserve_exact(HEADER_BYTES + room as usize + 1);
        reserved.map_err(io::Error::from)?;
        bytes.extend(start);
        file.take(length + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

fn peek(path: &Path) -> Option<Vec<u8>> {
    // Reading a pipe would use it up.
    let path = Some(path).filter(|path| path.is_file())?;
    read_start(&File::open(path).ok()?).ok()
}

fn read_start(file: &File) -> io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(HEADER_BYTES);
    file.take(HEADER_BYTES as u64).read_to_end(&mut start)?;
    Ok(start)
}

pub(super) fn write(path: &Path, kind: FileKind, bytes: &[u8], overwrite: bool) -> Result<()> {
    // A link stays, and what it points to is replaced.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.into());
    if path.exists() && !path.is_file() {
        return Err(Error::Argument("this is not a regular file".into()));
    }
    if !overwrite && FileKind::of_file(path).is_some_and(FileKind::is_key) {
        return Err(Error::WouldOverwrite);
    }

    let mode = if kind == FileKind::ClientKey {
        0o600
    } else {
        0o666
    };
    let mut partial = PartialFile::create(path, mode)?;
    partial.file.write_all(bytes)?;
    partial.file.sync_all()?;

    if kind.is_key() && !overwrite {
        // Unlike a rename, a link cannot replace a file that has just appeared.
        match fs::hard_link(&partial.path, path) {
            Ok(()) => return Ok(()),
            Err(error) if error.kind() == ErrorKind::AlreadyExists || path.exists() => {
                return Err(Error::WouldOverwrite);
            }
            // Some file systems have no links.
            Err(_) => {}
        }
    }
    Ok(fs::rename(&partial.path, path)?)
}
