//! The ciphertext file.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::values::{Reader, ScalarRecord, Writer};
use super::{FileBytes, FileKind, Persist};
use crate::{Bundle, Part, Port, Result, Role};

#[derive(Serialize, Deserialize)]
struct Contents {
    role: Role,
    compact_masks: Vec<ByteBuf>,
    packed_masks: Vec<ByteBuf>,
    parts: Vec<PartRecord>,
}

#[derive(Serialize, Deserialize)]
struct PartRecord {
    port: Port,
    index: Vec<usize>,
    elements: Vec<ScalarRecord>,
}

impl Persist for Bundle {
    const KIND: FileKind = FileKind::Ciphertexts;

    fn to_bytes(&self) -> Result<FileBytes> {
        let mut writer = Writer::default();
        let parts = self.parts().iter().map(|part| writer.part(part));
        let parts = parts.collect::<Result<_>>()?;
        let (compact_masks, packed_masks) = writer.into_masks();
        let contents = Contents {
            role: self.role(),
            compact_masks,
            packed_masks,
            parts,
        };
        Self::KIND.encode_keyed(self.identity(), &contents)
    }

    fn from_bytes(file: &[u8]) -> Result<Self> {
        let (key, contents) = Self::KIND.decode_keyed::<Contents>(file)?;
        let reader = Reader::new(&key, (contents.compact_masks, contents.packed_masks));
        let reader = reader.map_err(|reason| Self::KIND.invalid(reason))?;
        let parts = contents.parts.into_iter().map(|part| reader.part(part));
        let parts = parts.collect::<Result<_, _>>();
        let parts = parts.map_err(|reason| Self::KIND.invalid(reason))?;
        Self::new(&key, contents.role, parts).map_err(|error| Self::KIND.invalid(error))
    }
}

impl Writer {
    fn part(&mut self, part: &Part) -> Result<PartRecord> {
        let elements = part.elements.iter().map(|scalar| self.scalar(scalar));
        Ok(PartRecord {
            port: part.port.without_prediction(),
            index: part.index.clone(),
            elements: elements.collect::<Result<_>>()?,
        })
    }
}

impl Reader<'_> {
    fn part(&self, record: PartRecord) -> Result<Part, String> {
        let PartRecord {
            port,
            index,
            elements,
        } = record;
        port.check_size()?;
        let elements = elements
            .into_iter()
            .map(|scalar| self.scalar(scalar, port.width));
        let elements = elements.collect::<Result<_, _>>()?;
        Ok(Part {
            port,
            index,
            elements,
        })
    }
}
