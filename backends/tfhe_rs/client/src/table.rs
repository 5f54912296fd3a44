//! Tables whose row count is public, and is given at run time.
//!
//! A table is a port for the count, and then a port for each column, at full capacity.
//! A client sends only the rows in use, and the server fills the rest.

use crate::ciphertext::fresh_log2_variance;
use crate::digit::canonical_digits;
use crate::lwe::Digit;
use crate::{Ciphertext, Int, KeyIdentity, Port, Scalar, Signature};

impl Port {
    /// The number of elements under each first index.
    pub fn row_length(&self) -> usize {
        self.shape.iter().skip(1).product()
    }
}

impl Signature {
    /// For an argument that is a column of a table, the position of its public count.
    pub fn row_count_of(&self, argument: usize) -> Option<usize> {
        let column = &self.arguments[argument];
        let (table, _) = (column.path.first()?, column.shape.first()?);
        let earlier = self.arguments[..argument].iter().enumerate().rev();
        let (count, port) =
            (earlier.take_while(|(_, port)| port.path.first() == Some(table))).last()?;
        (port.counts_rows() && !port.secret).then_some(count)
    }

    /// The arguments that a client gives: the secret ones, and the counts of their tables.
    pub fn client_ports(&self) -> Vec<Port> {
        let mut is_given: Vec<_> = self.arguments.iter().map(|port| port.secret).collect();
        for (argument, port) in self.arguments.iter().enumerate() {
            if let Some(count) = self.row_count_of(argument) {
                is_given[count] |= port.secret;
            }
        }
        let ports = self.arguments.iter().zip(is_given);
        let given = ports.filter(|&(_, is_given)| is_given);
        given.map(|(port, _)| port.clone()).collect()
    }
}

/// Fills the unused rows of a column, which a program never reads, with copies of one element.
/// `key` is that of a secret column.
pub(crate) fn pad_column(
    column: &mut Vec<Scalar>,
    length: usize,
    width: u32,
    key: Option<&KeyIdentity>,
) {
    let filler = column.last().cloned().unwrap_or_else(|| match key {
        Some(key) => Scalar::Secret(trivial_zero(key, width)),
        None => Scalar::Public(Int::new(width, 0)),
    });
    column.resize(length, filler);
}

fn trivial_zero(key: &KeyIdentity, width: u32) -> Ciphertext {
    let zero = |_| Digit::trivial(key.parameters(), 0).into();
    let digits = canonical_digits(width, key.parameters()).map(zero);
    Ciphertext::from_digits(key, width, digits.collect(), fresh_log2_variance(key), None)
}
