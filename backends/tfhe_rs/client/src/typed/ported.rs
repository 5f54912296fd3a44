//! How Rust's values are spread over a program's ports, and gathered from them.

use std::marker::PhantomData;
use std::vec::IntoIter;

use super::{Decrypt, Encrypted, Integer, try_array};
use crate::table::pad_column;
use crate::{Ciphertext, ClientKey, Error, Int, KeyIdentity, Result, Scalar};

/// A type that a program takes or returns, in the clear or encrypted.
pub trait Ported: Sized {
    /// The number of its ports.
    const PORTS: usize;

    /// How many elements one value has in each port.
    fn lengths() -> Vec<usize>;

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

impl<T: Integer> Ported for T {
    const PORTS: usize = 1;

    fn lengths() -> Vec<usize> {
        vec![1]
    }

    fn scatter(&self, ports: &mut [Vec<Scalar>]) {
        ports[0].push(Scalar::Public(self.to_int()));
    }

    fn gather(ports: &mut [IntoIter<Scalar>]) -> Result<Self> {
        let bits = next_int(&mut ports[0])?.unsigned().clone();
        Ok(T::from_int(&Int::from_unsigned(T::WIDTH, bits)))
    }
}

impl<T: Integer> Ported for Encrypted<T> {
    const PORTS: usize = 1;

    fn lengths() -> Vec<usize> {
        vec![1]
    }

    fn scatter(&self, ports: &mut [Vec<Scalar>]) {
        ports[0].push(Scalar::Secret(self.as_ref().clone()));
    }

    fn gather(ports: &mut [IntoIter<Scalar>]) -> Result<Self> {
        match ports[0].next() {
            Some(Scalar::Secret(ciphertext)) => ciphertext.try_into(),
            _ => Err(misfit()),
        }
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
        try_array(|_| T::gather(ports))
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

    /// Takes as many ciphertexts as a `T` has, port by port.
    pub fn assemble(ciphertexts: &mut impl Iterator<Item = Ciphertext>) -> Result<Self> {
        let port = |length| (0..length).map(|_| ciphertexts.next()).collect();
        let ports: Option<_> = T::lengths().into_iter().map(port).collect();
        Ok(Self(ports.ok_or_else(misfit)?, PhantomData))
    }

    /// Appends the integers that [`Self::assemble`] takes the ciphertexts of.
    pub fn append_ints(value: &T, ints: &mut Vec<Int>) {
        let elements = Columns::of(value).0.into_iter().flatten();
        ints.extend(elements.filter_map(|element| match element {
            Scalar::Public(int) => Some(int),
            Scalar::Secret(_) | Scalar::Array(_) => None,
        }));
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
        let own = ports.iter_mut().zip(T::lengths());
        let elements = own.flat_map(|(port, length)| port.take(length));
        Self::assemble(&mut elements.map_while(|element| match element {
            Scalar::Secret(ciphertext) => Some(ciphertext),
            Scalar::Public(_) | Scalar::Array(_) => None,
        }))
    }
}

impl<T: Ported> Decrypt for EncryptedValue<T> {
    type Output = T;

    fn decrypt(&self, key: &ClientKey) -> Result<T> {
        let port = |port| Ok((key.decrypt_ints(port)?.into_iter().map(Scalar::Public)).collect());
        Columns(self.0.iter().map(port).collect::<Result<_>>()?).gather()
    }
}

/// The elements of each port of one value. An emitted function converts through these.
#[derive(Default)]
pub struct Columns(Vec<Vec<Scalar>>);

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
