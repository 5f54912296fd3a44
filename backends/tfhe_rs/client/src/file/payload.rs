//! What the payloads share: MessagePack, the parameter set and the key's identity.

use std::io::{self, Write};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use rmp_serde::decode::Error as DecodeError;
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteArray, ByteBuf};

use super::FileBytes;
use super::header::{FileKind, HEADER_BYTES, Header};
use crate::{Error, KeyIdentity, Parameters, Result};

const MAX_DEPTH: usize = 16;
/// The decoder's messages can quote the file.
const MAX_MESSAGE_CHARS: usize = 200;

impl FileKind {
    /// The file whose payload is `[parameters, key, contents]`.
    pub(super) fn encode_keyed(
        self,
        key: &KeyIdentity,
        contents: &impl Serialize,
    ) -> Result<FileBytes> {
        self.encode_keyed_as(1, key, contents)
    }

    /// The same in any version. After version 1, a struct's fields have names.
    pub(super) fn encode_keyed_as(
        self,
        version: u32,
        key: &KeyIdentity,
        contents: &impl Serialize,
    ) -> Result<FileBytes> {
        let (parameters, id) = (key.parameters(), ByteArray::new(key.id()));
        self.encode_payload(version, parameters, &(parameters.to_json(), id, contents))
    }

    pub(super) fn decode<'a, T: Deserialize<'a>>(self, file: &'a [u8]) -> Result<(Parameters, T)> {
        let (header, (parameters, contents)) = self.decode_payload(file)?;
        Ok((self.read_parameters(&header, parameters)?, contents))
    }

    pub(super) fn decode_keyed<'a, T: Deserialize<'a>>(
        self,
        file: &'a [u8],
    ) -> Result<(KeyIdentity, T)> {
        let (header, (parameters, id, contents)) =
            self.decode_payload::<(_, ByteArray<16>, T)>(file)?;
        let parameters = self.read_parameters(&header, parameters)?;
        Ok((KeyIdentity::new(id.into_array(), &parameters), contents))
    }

    /// The error for a sound file that breaks a rule of its format.
    pub(super) fn invalid(self, reason: impl ToString) -> Error {
        Error::InvalidFile {
            kind: self,
            reason: reason.to_string().chars().take(MAX_MESSAGE_CHARS).collect(),
        }
    }

    pub(super) fn encode_payload(
        self,
        version: u32,
        parameters: &Parameters,
        payload: &impl Serialize,
    ) -> Result<FileBytes> {
        let write = |out: &mut dyn Write| {
            let written = match version {
                1 => rmp_serde::encode::write(out, payload),
                _ => rmp_serde::encode::write_named(out, payload),
            };
            written.map_err(|error| self.invalid(error))
        };
        // A buffer that grew would leave copies of a secret key behind.
        let mut size = ByteCount(HEADER_BYTES);
        write(&mut size)?;
        let mut file = FileBytes::new(Vec::with_capacity(size.0));
        file.resize(HEADER_BYTES, 0);
        write(&mut *file)?;
        self.seal(version, &parameters.content_hash(), &mut file)?;
        Ok(file)
    }

    fn decode_payload<'a, T: Deserialize<'a>>(self, file: &'a [u8]) -> Result<(Header, T)> {
        let (header, payload) = self.open(file)?;
        let mut decoder = rmp_serde::Deserializer::from_read_ref(payload);
        decoder.set_max_depth(MAX_DEPTH);
        let value = T::deserialize(&mut decoder).map_err(|error| self.invalid(error))?;
        match bool::deserialize(&mut decoder) {
            Err(DecodeError::InvalidMarkerRead(_)) => Ok((header, value)),
            _ => Err(self.invalid("bytes follow the end of its contents")),
        }
    }

    fn read_parameters(self, header: &Header, json: &str) -> Result<Parameters> {
        // Only a public key would let a file's author choose how another's data is protected.
        let parameters = match self {
            Self::PublicKey => Parameters::from_json(json),
            _ => Parameters::insecure_from_json(json),
        };
        let parameters = parameters.map_err(|error| self.invalid(error))?;
        if parameters.content_hash() != header.parameters_hash() {
            return Err(self.invalid("its parameter set does not have the hash in its header"));
        }
        Ok(parameters)
    }
}

struct ByteCount(usize);

impl Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Integers as little-endian bytes.
pub(super) fn to_bytes<T: Pod>(integers: &[T]) -> ByteBuf {
    const { assert!(cfg!(target_endian = "little")) };
    cast_slice::<T, u8>(integers).to_vec().into()
}

/// The inverse of [`to_bytes`], if no byte is left over.
pub(super) fn from_bytes<T: Pod>(bytes: &[u8]) -> Option<Vec<T>> {
    bytes.len().is_multiple_of(size_of::<T>()).then(|| {
        let mut integers = vec![T::zeroed(); bytes.len() / size_of::<T>()];
        cast_slice_mut(&mut integers).copy_from_slice(bytes);
        integers
    })
}
