//! The header that every kind of file starts with. See docs/reference/files.md.

use std::fmt;
use std::io::{self, Read};

use sha2::{Digest, Sha256};

use crate::FileError;

const MAGIC: &[u8; 8] = b"SCYTALE\0";
const CHECKSUM_OFFSET: usize = 56;
/// The length of the header.
pub const HEADER_BYTES: usize = 88;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A compiled program.
    Program,
    /// An [`Interface`](crate::Interface).
    Signature,
    /// A [`ClientKey`](crate::ClientKey).
    ClientKey,
    /// A [`PublicKey`](crate::PublicKey).
    PublicKey,
    /// A [`ServerKey`](crate::ServerKey).
    ServerKey,
    /// A [`Bundle`](crate::Bundle).
    Ciphertexts,
    /// Many bundles, for a [`BatchRows`](super::BatchRows).
    Batch,
}

struct Traits {
    tag: &'static [u8; 4],
    name: &'static str,
    version: u32,
    max_payload_bytes: u64,
}

impl FileKind {
    /// Every kind.
    pub const ALL: [Self; 7] = [
        Self::Program,
        Self::Signature,
        Self::ClientKey,
        Self::PublicKey,
        Self::ServerKey,
        Self::Ciphertexts,
        Self::Batch,
    ];

    const fn traits(self) -> Traits {
        let (tag, name, version, max_payload_bytes) = match self {
            Self::Program => (b"PROG", "program", 2, 1 << 32),
            Self::Signature => (b"SIGN", "signature", 2, 1 << 24),
            Self::ClientKey => (b"CLNT", "client key", 1, 1 << 20),
            Self::PublicKey => (b"PUBL", "public key", 1, 1 << 22),
            Self::ServerKey => (b"SERV", "server key", 1, 1 << 32),
            Self::Ciphertexts => (b"CIPH", "ciphertext", 2, 1 << 32),
            Self::Batch => (b"BTCH", "batch", 1, 1 << 20),
        };
        Traits {
            tag,
            name,
            version,
            max_payload_bytes,
        }
    }

    /// The newest version of this kind. Every earlier one is read too.
    pub const fn version(self) -> u32 {
        self.traits().version
    }

    /// Whether it is one of the three keys.
    pub const fn is_key(self) -> bool {
        matches!(self, Self::ClientKey | Self::PublicKey | Self::ServerKey)
    }

    /// The kind that a file's first bytes claim. Nothing else is checked.
    pub fn of(start: &[u8]) -> Option<Self> {
        let tag = start.strip_prefix(MAGIC)?.first_chunk()?;
        Self::ALL.into_iter().find(|kind| kind.traits().tag == tag)
    }

    /// Checks a whole file, and gives its header and payload.
    pub fn open(self, file: &[u8]) -> Result<(Header, &[u8]), FileError> {
        let header = Header::parse(file)?;
        header.check_size(file.len() as u64)?;
        let payload = &file[HEADER_BYTES..];
        header.check_contents(self, header.hasher().chain_update(payload))?;
        Ok((header, payload))
    }

    /// Fills in the header of `file`, whose payload is in place.
    pub(crate) fn seal(
        self,
        version: u32,
        parameters_hash: &[u8; 32],
        file: &mut [u8],
    ) -> Result<(), FileError> {
        let tag = self.traits().tag;
        let length = (file.len() - HEADER_BYTES) as u64;
        let fields = [
            &MAGIC[..],
            tag,
            &version.to_le_bytes(),
            parameters_hash,
            &length.to_le_bytes(),
        ];
        file[..CHECKSUM_OFFSET].copy_from_slice(&fields.concat());
        let header = Header::parse(file)?;
        header.check_limit()?;
        let checksum = header
            .hasher()
            .chain_update(&file[HEADER_BYTES..])
            .finalize();
        file[CHECKSUM_OFFSET..HEADER_BYTES].copy_from_slice(&checksum);
        Ok(())
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.traits().name)
    }
}

/// A header that has the magic number.
pub struct Header([u8; HEADER_BYTES]);

impl Header {
    /// `start` is the whole file, or at least its header.
    pub fn parse(start: &[u8]) -> Result<Self, FileError> {
        if !start.iter().zip(MAGIC).all(|(byte, magic)| byte == magic) {
            return Err(FileError::Foreign);
        }
        let header = start.first_chunk().ok_or(FileError::Truncated {
            expected: HEADER_BYTES as u64,
            found: start.len() as u64,
        })?;
        Ok(Self(*header))
    }

    /// The version of the payload.
    pub fn version(&self) -> u32 {
        u32::from_le_bytes(self.field(12))
    }

    /// The parameter set's content hash.
    pub fn parameters_hash(&self) -> [u8; 32] {
        self.field(16)
    }

    /// The length of the payload.
    pub fn payload_bytes(&self) -> u64 {
        u64::from_le_bytes(self.field(48))
    }

    /// Checks the size of the whole file.
    pub fn check_size(&self, found: u64) -> Result<(), FileError> {
        let expected = self.payload_bytes().saturating_add(HEADER_BYTES as u64);
        match found.checked_sub(expected) {
            None => Err(FileError::Truncated { expected, found }),
            Some(0) => self.check_limit(),
            Some(excess) => Err(FileError::Oversized(excess)),
        }
    }

    /// Checks that the payload is no longer than any of its kind may be.
    pub fn check_limit(&self) -> Result<(), FileError> {
        let kind = FileKind::of(&self.0).unwrap_or(FileKind::Program);
        let (found, limit) = (self.payload_bytes(), kind.traits().max_payload_bytes);
        if found > limit {
            return Err(FileError::TooLarge { found, limit });
        }
        Ok(())
    }

    /// Checks all that is left to check, in constant memory.
    pub fn check_stream(&self, kind: FileKind, payload: impl Read) -> crate::Result<()> {
        let mut hasher = self.hasher();
        io::copy(&mut payload.take(self.payload_bytes()), &mut hasher)?;
        Ok(self.check_contents(kind, hasher)?)
    }

    fn check_contents(&self, expected: FileKind, hasher: Sha256) -> Result<(), FileError> {
        // The checksum comes first, so that damage never passes for a new version.
        if hasher.finalize()[..] != self.0[CHECKSUM_OFFSET..] {
            return Err(FileError::Damaged);
        }
        let unknown = || FileError::UnknownKind(self.field::<4>(8).escape_ascii().to_string());
        let found = FileKind::of(&self.0).ok_or_else(unknown)?;
        if found != expected {
            return Err(FileError::WrongKind { expected, found });
        }
        let (found, supported) = (self.version(), expected.version());
        if !(1..=supported).contains(&found) {
            return Err(FileError::Version { found, supported });
        }
        Ok(())
    }

    /// The checksum so far, which lacks only the payload.
    fn hasher(&self) -> Sha256 {
        Sha256::new().chain_update(&self.0[..CHECKSUM_OFFSET])
    }

    fn field<const N: usize>(&self, offset: usize) -> [u8; N] {
        std::array::from_fn(|index| self.0[offset + index])
    }
}
