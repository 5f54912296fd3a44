//! Converts Rust's values to and from the elements of a program's ports.

use std::iter::zip;
use std::marker::PhantomData;
use std::vec::IntoIter;

use super::{Decrypt, Encrypted, Integer};
use crate::table::pad_column;
use crate::{Ciphertext, ClientKey, Encryptor, Error, Int, KeyIdentity, Result, Scalar};

/// A type that a program takes or returns, in the clear or encrypted. By default it is one
/// element of one port.
pub trait Ported: Sized {
    /// The number of its ports.
    const PORTS: usize = 1;

    /// How many elements one value has in each port.
    fn lengths() -> Vec<usize> {
        vec![1]
    }

    /// Appends its elements to each of its ports.
    fn scatter(&self, ports: &mut [Vec<Scalar>]);

    /// Takes one value's elements from each of its ports.
    fn gather(ports: &mut [IntoIter<Scalar>]) -> Result<Self>;
}

fn misfit() -> Error {
    Error::Argument("the elements do not fit the type".into())
}

/// The next element of a port in the clear.
pub fn next_int(port: &mut IntoIter<Scalar>) -> Result<Int> {
    match port.next() {
        Some(Scalar::Public(int)) => Ok(int),
        _ => Err(misfit()),
    }
}

fn next_secret(port: &mut IntoIter<Scalar>) -> Result<Ciphertext> {
    match port.next() {
        Some(Scalar::Secret(ciphertext)) => Ok(ciphertext),
        _ => Err(misfit()),
    }
}

impl<T: Integer> Ported for T {
    fn scatter(&self, ports: &mut [Vec<Scalar>]) {
        ports[0].push(Scalar::Public(self.to_int()));
    }

    fn gather(ports: &mut [IntoIter<Scalar>]) -> Result<Self> {
        Ok(T::from_int(&next_int(&mut ports[0])?))
    }
}

impl<T: Integer> Ported for Encrypted<T> {
    fn scatter(&self, ports: &mut [Vec<Scalar>]) {
        ports[0].push(Scalar::Secret(self.as_ref().clone()));
    }

    fn gather(ports: &mut [IntoIter<Scalar>]) -> Result<Self> {
        next_secret(&mut ports[0])?.try_into()
    }
}

impl<T: Ported, const N: usize> Ported for [T; N] {
    const PORTS: usize = T::PORTS;

    fn lengths() -> Vec<usize> {
        T::lengths().into_iter().map(|each| each * N).collect()
    }

    fn scatter(&self, ports: &mut [Vec<Scalar>]) {
        self.iter().for_each(|element| element.scatter(ports));
    }

    fn gather(ports: &mut [IntoIter<Scalar>]) -> Result<Self> {
        let elements = (0..N).map(|_| T::gather(ports));
        (elements.collect::<Result<Vec<_>>>()?.try_into()).map_err(|_| misfit())
    }
}

/// An encrypted record, tuple, text, date or enum: several ciphertexts that make one `T`.
#[derive(Clone, Debug)]
pub struct EncryptedValue<T>(Vec<Vec<Ciphertext>>, PhantomData<T>);

impl<T: Ported> EncryptedValue<T> {
    /// The ciphertexts of each port.
    pub fn ports(&self) -> &[Vec<Ciphertext>] {
        &self.0
    }
}

impl<T: Ported> Ported for EncryptedValue<T> {
    const PORTS: usize = T::PORTS;

    fn lengths() -> Vec<usize> {
        T::lengths()
    }

    fn scatter(&self, ports: &mut [Vec<Scalar>]) {
        for (port, own) in ports.iter_mut().zip(&self.0) {
            port.extend(own.iter().cloned().map(Scalar::Secret));
        }
    }

    fn gather(ports: &mut [IntoIter<Scalar>]) -> Result<Self> {
        let own = zip(ports, T::lengths())
            .map(|(port, length)| (0..length).map(|_| next_secret(port)).collect());
        Ok(Self(own.collect::<Result<_>>()?, PhantomData))
    }
}

impl<T: Ported> Decrypt for EncryptedValue<T> {
    type Output = T;
}

/// The elements of each port of one value. An emitted function converts through these.
#[derive(Default)]
pub struct Columns(pub Vec<Vec<Scalar>>);

impl Columns {
    /// Takes a value apart.
    pub fn of<T: Ported>(value: &T) -> Self {
        Self::default().with(value)
    }

    /// Adds the ports of another value.
    pub fn with<T: Ported>(mut self, value: &T) -> Self {
        let start = self.0.len();
        self.0.resize(start + T::PORTS, Vec::new());
        value.scatter(&mut self.0[start..]);
        self
    }

    /// Encrypts the ports from `first` on. They are encrypted together, to share masks.
    pub(super) fn encrypt(mut self, first: usize, key: &dyn Encryptor) -> Result<Self> {
        let elements = self.0[first..].iter().flatten();
        let ints: Option<Vec<_>> = elements.map(|each| each.as_public().cloned()).collect();
        let secrets = key.encrypt_ints(&ints.ok_or_else(misfit)?)?;
        for (element, secret) in zip(self.0[first..].iter_mut().flatten(), secrets) {
            *element = Scalar::Secret(secret);
        }
        Ok(self)
    }

    /// Decrypts every secret element.
    pub(super) fn decrypt(mut self, key: &ClientKey) -> Result<Self> {
        let ints = key.decrypt_ints(self.0.iter().flatten().filter_map(Scalar::as_secret))?;
        let elements = self.0.iter_mut().flatten();
        for (element, int) in zip(elements.filter(|each| each.as_secret().is_some()), ints) {
            *element = Scalar::Public(int);
        }
        Ok(self)
    }

    /// The value that all the ports make.
    pub fn gather<T: Ported>(self) -> Result<T> {
        let mut ports: Vec<_> = self.0.into_iter().map(Vec::into_iter).collect();
        if ports.len() != T::PORTS {
            return Err(misfit());
        }
        T::gather(&mut ports)
    }

    /// The port at a position, which is a scalar.
    pub fn scalar<T: Ported>(&self, port: usize) -> Result<T> {
        Self(vec![self.0[port].clone()]).gather()
    }

    /// The port at a position, as `N` elements of so many bits. `key` is that of a secret one.
    pub fn array<T: Ported, const N: usize>(
        &self,
        port: usize,
        width: u32,
        key: Option<&KeyIdentity>,
    ) -> Result<Box<[T; N]>> {
        let mut column = self.0[port].clone();
        pad_column(&mut column, N, width, key);
        let mut ports = [column.into_iter()];
        let elements = (0..N).map(|_| T::gather(&mut ports));
        (elements.collect::<Result<Box<[T]>>>()?.try_into()).map_err(|_| misfit())
    }
}
