//! Keys and encrypted integers, whichever back end they belong to.

use std::fmt;
use std::sync::Arc;

use num_bigint::BigUint;

use crate::backend::{AnyBackend, AnyClient, ClearClient, Client, CpuClient, Handle};
use crate::digit::{DigitType, canonical_digits};
use crate::{Error, Int, Parameters, Result};

/// Tells apart keys on one parameter set. It is random, and says nothing about
/// the secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KeyId([u8; 16]);

/// The secret key. It serves every program on its parameter set.
pub struct ClientKey {
    id: KeyId,
    parameters: Parameters,
    client: Box<dyn AnyClient>,
}

/// All that evaluation needs. It cannot decrypt, and a clone is free.
#[derive(Clone)]
pub struct ServerKey {
    pub(crate) id: KeyId,
    parameters: Parameters,
    pub(crate) backend: Arc<dyn AnyBackend>,
}

/// An encrypted integer whose width is known at run time. A clone is free.
#[derive(Clone)]
pub struct Ciphertext {
    pub(crate) key: KeyId,
    pub(crate) width: u32,
    pub(crate) digits: Arc<[Handle]>,
    /// Straight from encryption. A result may be noisier than a program assumes
    /// of its arguments.
    pub(crate) fresh: bool,
}

impl ClientKey {
    /// A new key for the CPU back end, from the operating system's randomness.
    pub fn generate(parameters: &Parameters) -> Result<Self> {
        let key = scytale_kernel::ClientKey::generate(parameters);
        Self::new(parameters, CpuClient(key))
    }

    /// A stand-in that hides nothing. Programs then run on the clear back end:
    /// the same tasks, on exact phases.
    pub fn simulated(parameters: &Parameters) -> Result<Self> {
        Self::new(parameters, ClearClient::new(parameters))
    }

    /// A key for any back end.
    pub fn new(parameters: &Parameters, client: impl Client) -> Result<Self> {
        let mut id = [0; 16];
        getrandom::fill(&mut id).map_err(|error| {
            Error::Backend(format!("the operating system gave no randomness: {error}"))
        })?;
        Ok(Self {
            id: KeyId(id),
            parameters: parameters.clone(),
            client: Box::new(client),
        })
    }

    /// The key's parameter set.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// Generates a server key. This takes seconds, so keep it.
    pub fn server_key(&self) -> Result<ServerKey> {
        Ok(ServerKey {
            id: self.id,
            parameters: self.parameters.clone(),
            backend: self.client.backend()?,
        })
    }

    /// Encrypts an integer of any width.
    pub fn encrypt_int(&self, value: &Int) -> Result<Ciphertext> {
        let digits = split_int(value, &self.parameters);
        let phases: Vec<_> = digits.map(|(digit, bits)| digit.encode(bits)).collect();
        Ok(Ciphertext {
            key: self.id,
            width: value.width(),
            digits: self.client.encrypt(&phases)?.into(),
            fresh: true,
        })
    }

    /// Decrypts an integer of any width.
    pub fn decrypt_int(&self, ciphertext: &Ciphertext) -> Result<Int> {
        if ciphertext.key != self.id {
            return Err(Error::WrongKey);
        }
        let mut bits = BigUint::ZERO;
        let mut low = 0;
        let types = canonical_digits(ciphertext.width, &self.parameters);
        for (handle, digit) in ciphertext.digits.iter().zip(types) {
            let value = digit.decode(self.client.decrypt(handle, digit.scale)?);
            bits |= BigUint::from(value) << low;
            low += u32::from(digit.width);
        }
        Ok(Int::from_unsigned(ciphertext.width, bits))
    }
}

impl ServerKey {
    /// The key's parameter set.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }
}

impl Ciphertext {
    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.width
    }
}

impl fmt::Debug for Ciphertext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ciphertext({} bits)", self.width)
    }
}

/// The type and value of each canonical digit of an integer, lowest first.
pub(crate) fn split_int(
    value: &Int,
    parameters: &Parameters,
) -> impl Iterator<Item = (DigitType, u8)> {
    let mut positions = 0..;
    canonical_digits(value.width(), parameters).map(move |digit| {
        let bits = (0..digit.width).zip(&mut positions);
        let bits = bits.map(|(to, from)| u8::from(value.bit(from)) << to);
        (digit, bits.sum())
    })
}
