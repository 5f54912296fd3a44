//! The signature file.

use super::{Encode, FileBytes, FileKind};
use crate::{Interface, Port, Result, Signature};

impl Encode for Interface {
    const KIND: FileKind = FileKind::Signature;

    fn to_bytes(&self) -> Result<FileBytes> {
        Self::KIND.encode(&self.parameters, &self.signature)
    }

    fn from_bytes(file: &[u8]) -> Result<Self> {
        let (parameters, signature) = Self::KIND.decode::<Signature>(file)?;
        let mut ports = signature.arguments.iter().chain(&signature.results);
        let checked = ports.try_for_each(Port::check_size);
        checked.map_err(|reason| Self::KIND.invalid(reason))?;
        Ok(Self {
            parameters,
            signature,
        })
    }
}
