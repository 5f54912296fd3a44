//! The header that every kind of file starts with. See docs/program-file.md.

use sha2::{Digest, Sha256};

use crate::FileError;

const MAGIC: &[u8; 8] = b"SCYTALE\0";
const CHECKSUM_OFFSET: usize = 56;
const HEADER_BYTES: usize = 88;

/// A kind of file, at the version that this release reads.
pub(crate) struct Kind {
    tag: [u8; 4],
    name: &'static str,
    version: u32,
}

pub(crate) const PROGRAM: Kind = Kind {
    tag: *b"PROG",
    name: "program",
    version: 1,
};

/// A file whose header and checksum are in order.
pub(crate) struct Contents<'a> {
    pub parameters_hash: [u8; 32],
    pub payload: &'a [u8],
}

impl Kind {
    pub fn open<'a>(&self, file: &'a [u8]) -> Result<Contents<'a>, FileError> {
        if !file.iter().zip(MAGIC).all(|(byte, magic)| byte == magic) {
            return Err(FileError::Foreign);
        }
        let truncated = |payload_bytes: u64| FileError::Truncated {
            expected: payload_bytes.saturating_add(HEADER_BYTES as u64),
            found: file.len() as u64,
        };
        let (header, payload) = file.split_first_chunk().ok_or(truncated(0))?;

        let length = u64::from_le_bytes(field(header, 48));
        match (payload.len() as u64).checked_sub(length) {
            None => return Err(truncated(length)),
            Some(0) => {}
            Some(excess) => return Err(FileError::Oversized(excess)),
        }
        // The checksum comes first, so that damage never passes for a new version.
        let checksum = Sha256::new()
            .chain_update(&header[..CHECKSUM_OFFSET])
            .chain_update(payload)
            .finalize();
        if checksum[..] != header[CHECKSUM_OFFSET..] {
            return Err(FileError::Damaged);
        }

        let tag: [u8; 4] = field(header, 8);
        if tag != self.tag {
            return Err(FileError::WrongKind {
                expected: self.name,
                found: tag.escape_ascii().to_string(),
            });
        }
        let version = u32::from_le_bytes(field(header, 12));
        if version != self.version {
            return Err(FileError::Version {
                found: version,
                supported: self.version,
            });
        }
        Ok(Contents {
            parameters_hash: field(header, 16),
            payload,
        })
    }
}

fn field<const N: usize>(header: &[u8; HEADER_BYTES], offset: usize) -> [u8; N] {
    std::array::from_fn(|index| header[offset + index])
}
