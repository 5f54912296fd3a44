//! The ciphertext file.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::ports::{fits_version_1, read_paths};
use super::values::{Reader, ScalarRecord, Shared, StatusRecord, Writer};
use super::{Encode, FileBytes, FileKind};
use crate::{Bundle, Check, KeyIdentity, Part, Port, Result, Role, ensure};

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
        let parts = bundle.parts().iter().map(|part| {
            Ok(PartRecord {
                port: part.port.without_prediction(),
                index: part.index.clone(),
                elements: writer.elements(&part.elements)?,
            })
        });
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

    fn read(mut self, file: &[u8], key: &KeyIdentity) -> Result<Bundle, String> {
        read_paths(file, self.parts.iter_mut().map(|part| &mut part.port))?;
        if let Some(check) = self.failure {
            let is_alone = self.role == Role::Results && self.parts.is_empty();
            ensure!(is_alone, "it holds both values and a failure");
            return Ok(Bundle::of_failure(key, check));
        }
        let shared = Shared {
            compact_masks: self.compact_masks,
            packed_masks: self.packed_masks,
            statuses: self.statuses,
        };
        let (reader, mut parts) = (Reader::new(key, shared, false)?, Vec::new());
        for part in self.parts {
            part.port.check_size()?;
            parts.push(Part {
                elements: reader.elements(part.elements, part.port.width)?,
                port: part.port,
                index: part.index,
            });
        }
        Bundle::new(key, self.role, parts).map_err(|error| error.to_string())
    }

    /// The oldest version that holds it, so that as many clients as possible can read it.
    fn version(&self) -> u32 {
        let has_old_ports = self.parts.iter().all(|part| fits_version_1(&part.port));
        let has_checks = !self.statuses.is_empty() || self.failure.is_some();
        match has_old_ports && !self.has_new_forms && !has_checks {
            true => 1,
            false => 2,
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
        let secret = (contents.statuses.iter_mut()).flat_map(|each| &mut each.checks);
        for check in secret.chain(&mut contents.failure) {
            check.location = None;
        }
        Self::KIND.encode_keyed_as(contents.version(), self.identity(), &contents)
    }

    fn from_bytes(file: &[u8]) -> Result<Self> {
        let (key, contents) = Self::KIND.decode_keyed::<Contents>(file)?;
        (contents.read(file, &key)).map_err(|reason| Self::KIND.invalid(reason))
    }
}
