//! The files of the three keys.

use crate::lwe::{self, SeededList, SeededServerKey};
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
        Ok(Self::from_secret(
            identity,
            key.ok_or_else(|| Self::KIND.invalid(MISFIT))?,
        ))
    }
}

impl Encode for PublicKey {
    const KIND: FileKind = FileKind::PublicKey;

    fn to_bytes(&self) -> Result<FileBytes> {
        let bytes = to_bytes(self.key.as_slice(), u64::to_le_bytes);
        Self::KIND.encode_keyed(&self.identity, &Bytes::new(&bytes))
    }

    fn from_bytes(file: &[u8]) -> Result<Self> {
        let (identity, bytes) = Self::KIND.decode_keyed::<&Bytes>(file)?;
        let key = from_bytes(bytes, u64::from_le_bytes)
            .and_then(|data| lwe::PublicKey::from_vec(identity.parameters(), data))
            .ok_or_else(|| Self::KIND.invalid(MISFIT))?;
        Ok(Self { identity, key })
    }
}

impl Encode for ServerKey {
    const KIND: FileKind = FileKind::ServerKey;

    fn to_bytes(&self) -> Result<FileBytes> {
        let (keyswitch, [bootstrap, trace, scheme_switch]) = self.seeded()?.parts();
        let ring = |list| ListRecord::new(list, u64::to_le_bytes);
        let keyswitch = ListRecord::new(keyswitch, u32::to_le_bytes);
        let lists = [keyswitch, ring(bootstrap), ring(trace), ring(scheme_switch)];
        Self::KIND.encode_keyed(self.identity(), &lists)
    }

    fn from_bytes(file: &[u8]) -> Result<Self> {
        let (identity, [keyswitch, bootstrap, trace, scheme_switch]) =
            Self::KIND.decode_keyed::<[ListRecord; 4]>(file)?;
        let ring = |record: ListRecord| record.into_list(u64::from_le_bytes);
        let key = keyswitch
            .into_list(u32::from_le_bytes)
            .and_then(|keyswitch| {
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
    pub fn new<T: Copy, const N: usize>(list: &SeededList<T>, each: impl Fn(T) -> [u8; N]) -> Self {
        Self(
            list.mask_seed.to_le_bytes().into(),
            to_bytes(&list.bodies, each).into(),
        )
    }

    pub fn into_list<T, const N: usize>(
        self,
        each: impl Fn([u8; N]) -> T,
    ) -> Option<SeededList<T>> {
        Some(SeededList {
            mask_seed: u128::from_le_bytes(self.0.into_array()),
            bodies: from_bytes(&self.1, each)?,
        })
    }
}
