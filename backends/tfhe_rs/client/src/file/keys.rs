//! The files of the three keys.

use crate::lwe::{self, SeededList, SeededServerKey};
use bytemuck::Pod;
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteArray, ByteBuf, Bytes};

use super::payload::{from_bytes, to_bytes};
use super::{Encode, FileBytes, FileKind};
use crate::{ClientKey, PublicKey, Result, ServerKey};

const MISFIT: &str = "it does not fit its parameter set";

impl Encode for ClientKey {
    const KIND: FileKind = FileKind::ClientKey;

    fn to_bytes(&self) -> Result<FileBytes> {
        let bits = self.secret()?.secret_bits();
        Self::KIND.encode_keyed(self.identity(), &Bytes::new(&bits))
    }

    fn from_bytes(file: &[u8]) -> Result<Self> {
        let (identity, bits) = Self::KIND.decode_keyed::<&Bytes>(file)?;
        let key = lwe::SecretKey::from_secret_bits(identity.parameters(), bits);
        let key = key.ok_or_else(|| Self::KIND.invalid(MISFIT))?;
        Ok(Self::from_secret(identity, key))
    }
}

impl Encode for PublicKey {
    const KIND: FileKind = FileKind::PublicKey;

    fn to_bytes(&self) -> Result<FileBytes> {
        Self::KIND.encode_keyed(&self.identity, &to_bytes(self.key.as_slice()))
    }

    fn from_bytes(file: &[u8]) -> Result<Self> {
        let (identity, bytes) = Self::KIND.decode_keyed::<&Bytes>(file)?;
        let key = from_bytes(bytes)
            .and_then(|data| lwe::PublicKey::from_vec(identity.parameters(), data))
            .ok_or_else(|| Self::KIND.invalid(MISFIT))?;
        Ok(Self { identity, key })
    }
}

impl Encode for ServerKey {
    const KIND: FileKind = FileKind::ServerKey;

    fn to_bytes(&self) -> Result<FileBytes> {
        let (keyswitch, rings) = self.seeded()?.parts();
        let [bootstrap, trace, scheme_switch] = rings.map(ListRecord::new);
        let lists = [ListRecord::new(keyswitch), bootstrap, trace, scheme_switch];
        Self::KIND.encode_keyed(self.identity(), &lists)
    }

    fn from_bytes(file: &[u8]) -> Result<Self> {
        let (identity, [keyswitch, bootstrap, trace, scheme_switch]) =
            Self::KIND.decode_keyed::<[ListRecord; 4]>(file)?;
        let key = keyswitch.into_list().and_then(|keyswitch| {
            let ring = ListRecord::into_list;
            let lists = [ring(bootstrap)?, ring(trace)?, ring(scheme_switch)?];
            SeededServerKey::from_parts(identity.parameters(), keyswitch, lists)
        });
        let seeded = Some(key.ok_or_else(|| Self::KIND.invalid(MISFIT))?);
        Ok(Self { identity, seeded })
    }
}

/// A seed, and the bodies of the ciphertexts whose masks it gives.
#[derive(Serialize, Deserialize)]
pub(super) struct ListRecord(ByteArray<16>, ByteBuf);

impl ListRecord {
    pub fn new<T: Pod>(list: &SeededList<T>) -> Self {
        Self(list.mask_seed.to_le_bytes().into(), to_bytes(&list.bodies))
    }

    pub fn into_list<T: Pod>(self) -> Option<SeededList<T>> {
        Some(SeededList {
            mask_seed: u128::from_le_bytes(*self.0),
            bodies: from_bytes(&self.1)?,
        })
    }
}
