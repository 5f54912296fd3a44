//! The ciphertext file.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::ports::{fits_version_1, read_paths};
use super::values::{Reader, ScalarRecord, Shared, StatusRecord, Writer};
use super::{Encode, FileBytes, FileKind};
use crate::{Bundle, Check, Part, Port, Result, Role};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    role: Role,
    compact_masks: Vec<ByteBuf>,
    packed_masks: Vec<ByteBuf>,
    parts: Vec<PartRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    statuses: Vec<StatusRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    failure: Option<Check>,
    #[serde(skip)]
    has_new_forms: bool,
}

#[derive(Serialize, Deserialize)]
struct PartRecord {
    port: Port,
    index: Vec<usize>,
    elements: Vec<ScalarRecord>,
}

impl Contents {
    fn of(bundle: &Bundle) -> Result<Self> {
        let mut writer = Writer::default();
        let parts = bundle.parts().iter().map(|part| writer.part(part));
        let parts = parts.collect::<Result<_>>()?;
        let (has_new_forms, shared) = (writer.has_new_forms, writer.into_shared());
        Ok(Self {
            has_new_forms,
            role: bundle.role(),
            compact_masks: shared.compact_masks,
            packed_masks: shared.packed_masks,
            parts,
            statuses: shared.statuses,
            failure: bundle.failure().cloned(),
        })
    }

    /// The oldest version that holds it, so that as many clients as possible can read it.
    fn version(&self) -> u32 {
        let has_old_ports = self.parts.iter().all(|part| fits_version_1(&part.port));
        if has_old_ports
            && !self.has_new_forms
            && self.statuses.is_empty()
            && self.failure.is_none()
        {
            1
        } else {
            2
        }
    }
}

impl Bundle {
    /// As [`Encode::to_bytes`], but with the file and line of each check. That is for
    /// the server's own storage: a client should not learn them.
    pub fn to_bytes_with_locations(&self) -> Result<FileBytes> {
        let contents = Contents::of(self)?;
        Self::KIND.encode_keyed_as(contents.version(), self.identity(), &contents)
    }
}

impl Encode for Bundle {
    const KIND: FileKind = FileKind::Ciphertexts;

    fn to_bytes(&self) -> Result<FileBytes> {
        let mut contents = Contents::of(self)?;
        let secret = contents
            .statuses
            .iter_mut()
            .flat_map(|each| &mut each.checks);
        for check in secret.chain(&mut contents.failure) {
            check.location = None;
        }
        Self::KIND.encode_keyed_as(contents.version(), self.identity(), &contents)
    }

    fn from_bytes(file: &[u8]) -> Result<Self> {
        let (key, mut contents) = Self::KIND.decode_keyed::<Contents>(file)?;
        let ports = contents.parts.iter_mut().map(|part| &mut part.port);
        read_paths(file, ports).map_err(|reason| Self::KIND.invalid(reason))?;
        if let Some(check) = contents.failure {
            return match (contents.role, contents.parts.len()) {
                (Role::Results, 0) => Ok(Self::of_failure(&key, check)),
                _ => Err(Self::KIND.invalid("it holds both values and a failure")),
            };
        }
        let shared = Shared {
            compact_masks: contents.compact_masks,
            packed_masks: contents.packed_masks,
            statuses: contents.statuses,
        };
        let reader = Reader::for_file(&key, shared).map_err(|reason| Self::KIND.invalid(reason))?;
        let parts = contents.parts.into_iter().map(|part| reader.part(part));
        let parts = parts.collect::<Result<_, _>>();
        let parts = parts.map_err(|reason| Self::KIND.invalid(reason))?;
        Self::new(&key, contents.role, parts).map_err(|error| Self::KIND.invalid(error))
    }
}

impl Writer {
    fn part(&mut self, part: &Part) -> Result<PartRecord> {
        Ok(PartRecord {
            port: part.port.without_prediction(),
            index: part.index.clone(),
            elements: self.elements(&part.elements)?,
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
        let elements = self.elements(elements, port.width)?;
        Ok(Part {
            port,
            index,
            elements,
        })
    }
}
