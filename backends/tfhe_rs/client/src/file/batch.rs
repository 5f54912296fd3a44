//! The batch file: a short file that counts the rows, and then a ciphertext file a row.
//! It is written and read a row at a time.

use std::io::Read;

use super::header::{HEADER_BYTES, Header};
use super::{Encode, FileBytes, FileKind};
use crate::{Bundle, KeyIdentity, Result};

/// Gives the rows of a batch file in order. After the last it checks that the file
/// ends, and after an error it gives no more.
pub struct BatchRows<R> {
    file: R,
    key: KeyIdentity,
    rows: u64,
    rows_read: u64,
    is_over: bool,
}

impl KeyIdentity {
    /// How a batch file of so many rows starts. Each row's [`Bundle`] is to follow.
    pub fn batch_start(&self, rows: u64) -> Result<FileBytes> {
        FileKind::Batch.encode_keyed(self, &rows)
    }
}

impl<R: Read> BatchRows<R> {
    /// Reads and checks the start of the file.
    pub fn new(mut file: R) -> Result<Self> {
        let (key, rows) = FileKind::Batch.decode_keyed(&read_member(&mut file)?)?;
        if rows == 0 {
            return Err(FileKind::Batch.invalid("it has no rows"));
        }
        Ok(Self {
            file,
            key,
            rows,
            rows_read: 0,
            is_over: false,
        })
    }

    /// The key that every row belongs to.
    pub fn identity(&self) -> &KeyIdentity {
        &self.key
    }

    /// How many rows the file should have in all.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    fn read_row(&mut self) -> Result<Option<Bundle>> {
        if self.rows_read == self.rows {
            return match self.file.read(&mut [0])? {
                0 => Ok(None),
                _ => Err(FileKind::Batch.invalid("bytes follow its last row")),
            };
        }
        self.rows_read += 1;
        let bundle = read_member(&mut self.file).and_then(|bytes| Bundle::from_bytes(&bytes));
        let bundle = bundle.and_then(|row| self.key.check_owns(row.identity()).map(|()| row));
        let (row, rows) = (self.rows_read, self.rows);
        let locate = |error| FileKind::Batch.invalid(format!("row {row} of {rows}: {error}"));
        bundle.map(Some).map_err(locate)
    }
}

impl<R: Read> Iterator for BatchRows<R> {
    type Item = Result<Bundle>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_over {
            return None;
        }
        let row = self.read_row().transpose();
        self.is_over = !matches!(row, Some(Ok(_)));
        row
    }
}

/// As much as the next header says, or else all that is left. It takes memory only
/// as its bytes arrive.
fn read_member(file: &mut impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    (file.by_ref().take(HEADER_BYTES as u64)).read_to_end(&mut bytes)?;
    let header = Header::parse(&bytes)?;
    header.check_limit()?;
    file.take(header.payload_bytes()).read_to_end(&mut bytes)?;
    Ok(bytes)
}
