//! The signature file.

use super::ports::{fits_version_1, read_paths};
use super::{Encode, FileBytes, FileKind};
use crate::{Interface, Result, Signature};

impl Encode for Interface {
    const KIND: FileKind = FileKind::Signature;

    fn to_bytes(&self) -> Result<FileBytes> {
        let Self {
            parameters,
            signature,
        } = self;
        let mut ports = signature.arguments.iter().chain(&signature.results);
        let version = if ports.all(fits_version_1) { 1 } else { 2 };
        Self::KIND.encode_payload(version, parameters, &(parameters.to_json(), signature))
    }

    fn from_bytes(file: &[u8]) -> Result<Self> {
        let (parameters, mut signature) = Self::KIND.decode::<Signature>(file)?;
        let checked = read_paths(file, signature.ports_mut())
            .and_then(|()| signature.ports_mut().try_for_each(|port| port.check_size()));
        checked.map_err(|reason| Self::KIND.invalid(reason))?;
        Ok(Self {
            parameters,
            signature,
        })
    }
}
