//! Rust types for text, dates, tuples, records, enums and tables.

use std::ops::Deref;
use std::vec::IntoIter;

use super::ported::{Ported, next_int};
use super::{Columns, Decrypt, Encrypt, Integer};
use crate::value::{DATE_WIDTH, abridge, length_bytes, pack_bytes, unpack_bytes};
use crate::{Date, Encryptor, Error, Int, Result, Scalar};

/// Has a [`Ported`] type encrypt to an [`EncryptedValue`](crate::EncryptedValue).
#[doc(hidden)]
#[macro_export]
macro_rules! encrypt_whole {
    ([$($generics:tt)*] $type:ty) => {
        impl<$($generics)*> $crate::Encrypt for $type {
            type Output = $crate::EncryptedValue<Self>;
        }
    };
}

/// Implements [`Ported`] for a struct or a tuple, from the names and types of its fields.
#[doc(hidden)]
#[macro_export]
macro_rules! port_fields {
    ([$($generics:tt)*] $type:ty { $($field:tt $local:ident: $of:ty),* } => $build:expr) => {
        #[allow(unused_assignments)]
        impl<$($generics)*> $crate::Ported for $type {
            const PORTS: usize = 0 $(+ <$of as $crate::Ported>::PORTS)*;

            fn lengths() -> Vec<usize> {
                [$(<$of as $crate::Ported>::lengths()),*].concat()
            }

            fn scatter(&self, mut ports: &mut [Vec<$crate::Scalar>]) {
                $(
                    let own;
                    (own, ports) = ports.split_at_mut(<$of as $crate::Ported>::PORTS);
                    $crate::Ported::scatter(&self.$field, own);
                )*
            }

            fn gather(
                mut ports: &mut [::std::vec::IntoIter<$crate::Scalar>],
            ) -> $crate::Result<Self> {
                $(
                    let own;
                    (own, ports) = ports.split_at_mut(<$of as $crate::Ported>::PORTS);
                    let $local = <$of as $crate::Ported>::gather(own)?;
                )*
                Ok($build)
            }
        }

        $crate::encrypt_whole!([$($generics)*] $type);
    };
}

/// Declares a record that a program takes or returns. An emitted crate uses it.
#[macro_export]
macro_rules! record {
    (pub struct $name:ident { $(pub $field:ident: $of:ty,)* }) => {
        /// A record of the source.
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name { $(pub $field: $of,)* }

        $crate::port_fields!([] $name { $($field $field: $of),* } => Self { $($field),* });
    };
}

/// Declares an enum whose codes have so many bits. An emitted crate uses it.
#[macro_export]
macro_rules! enumeration {
    (pub enum $name:ident: $width:literal { $($member:ident = $code:literal,)* }) => {
        /// An enum of the source.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(i64)]
        pub enum $name { $($member = $code,)* }

        impl $crate::Ported for $name {
            fn scatter(&self, ports: &mut [Vec<$crate::Scalar>]) {
                let code = $crate::Int::from_signed($width, (*self as i64).into());
                ports[0].push($crate::Scalar::Public(code));
            }

            fn gather(ports: &mut [::std::vec::IntoIter<$crate::Scalar>]) -> $crate::Result<Self> {
                let code = <$crate::Unsigned<$width> as $crate::Ported>::gather(ports)?;
                let bits = $crate::Integer::to_int(&code);
                let mut members = [$(Self::$member),*].into_iter();
                members
                    .find(|each| $crate::Int::from_signed($width, (*each as i64).into()) == bits)
                    .ok_or_else(|| {
                        $crate::Error::Argument(format!("{} has no code {code}", stringify!($name)))
                    })
            }
        }

        $crate::encrypt_whole!([] $name);
    };
}

/// Each step adds one more field to those in brackets.
macro_rules! tuples {
    ([$($field:tt $local:ident $of:ident)*]) => {};
    ([$($field:tt $local:ident $of:ident)*] $next:tt $name:ident $last:ident $($rest:tt)*) => {
        port_fields!(
            [$($of: Ported,)* $last: Ported] ($($of,)* $last,)
            { $($field $local: $of,)* $next $name: $last } => ($($local,)* $name,)
        );
        tuples!([$($field $local $of)* $next $name $last] $($rest)*);
    };
}

tuples!([] 0 a A 1 b B 2 c C 3 d D 4 e E 5 f F 6 g G 7 h H 8 i I 9 j J 10 k K 11 l L);

impl Ported for Date {
    fn scatter(&self, ports: &mut [Vec<Scalar>]) {
        ports[0].push(Scalar::Public(Int::new(DATE_WIDTH, self.to_bits().into())));
    }

    fn gather(ports: &mut [IntoIter<Scalar>]) -> Result<Self> {
        Self::from_bits(u32::gather(ports)?)
    }
}

encrypt_whole!([] Date);

/// Text of up to `N` bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Str<const N: usize>(String);

/// Up to `N` bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes<const N: usize>(Vec<u8>);

macro_rules! impl_string {
    ($name:ident, $owned:ty, $borrowed:ty, $from_bytes:expr) => {
        impl<const N: usize> $name<N> {
            /// The value, or an error if it is too long.
            pub fn new(value: impl Into<$owned>) -> Result<Self> {
                let value = value.into();
                if value.len() > N {
                    let (text, length) = (abridge(&format!("{value:?}")), value.len());
                    let message = format!("{text} has {length} bytes, but there is room for {N}");
                    return Err(Error::Argument(message));
                }
                Ok(Self(value))
            }
        }

        impl<const N: usize> Deref for $name<N> {
            type Target = $borrowed;

            fn deref(&self) -> &$borrowed {
                &self.0
            }
        }

        impl<const N: usize> Ported for $name<N> {
            fn lengths() -> Vec<usize> {
                vec![N + length_bytes(N)]
            }

            fn scatter(&self, ports: &mut [Vec<Scalar>]) {
                let packed = pack_bytes(self.0.as_ref(), N).into_iter();
                ports[0].extend(packed.map(|byte| Scalar::Public(byte.to_int())));
            }

            fn gather(ports: &mut [IntoIter<Scalar>]) -> Result<Self> {
                let packed = (0..N + length_bytes(N)).map(|_| u8::gather(ports));
                let value = unpack_bytes(packed.collect::<Result<_>>()?, N).and_then($from_bytes);
                (value.map(Self)).map_err(|reason| Error::Argument(format!("a string {reason}")))
            }
        }

        encrypt_whole!([const N: usize] $name<N>);
    };
}

impl_string!(Str, String, str, |bytes| {
    String::from_utf8(bytes).map_err(|_| "is not UTF-8".into())
});
impl_string!(Bytes, Vec<u8>, [u8], Ok);

/// A table of up to `N` rows. How many is public, and only those are encrypted.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows<T, const N: usize>(Vec<T>);

impl<T, const N: usize> Rows<T, N> {
    /// The table, or an error if there are too many rows.
    pub fn new(rows: impl Into<Vec<T>>) -> Result<Self> {
        let rows = rows.into();
        if rows.len() > N {
            let message = format!("there are {} rows, but room for {N}", rows.len());
            return Err(Error::Argument(message));
        }
        Ok(Self(rows))
    }
}

impl<T, const N: usize> Deref for Rows<T, N> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Ported, const N: usize> Ported for Rows<T, N> {
    const PORTS: usize = 1 + T::PORTS;

    fn lengths() -> Vec<usize> {
        [vec![1], <[T; N]>::lengths()].concat()
    }

    fn scatter(&self, ports: &mut [Vec<Scalar>]) {
        (self.len() as u64).scatter(ports);
        self.iter().for_each(|row| row.scatter(&mut ports[1..]));
    }

    fn gather(ports: &mut [IntoIter<Scalar>]) -> Result<Self> {
        let rows = u64::from_int(&next_int(&mut ports[0])?);
        let rows = (0..rows).map(|_| T::gather(&mut ports[1..]));
        Self::new(rows.collect::<Result<Vec<_>>>()?)
    }
}

impl<T: Encrypt, const N: usize> Encrypt for Rows<T, N> {
    type Output = Rows<T::Output, N>;

    /// The first port is the count, which stays in the clear.
    fn encrypt(&self, key: &dyn Encryptor) -> Result<Self::Output> {
        Columns::of(self).encrypt(1, key)?.gather()
    }
}

impl<T: Decrypt, const N: usize> Decrypt for Rows<T, N> {
    type Output = Rows<T::Output, N>;
}
