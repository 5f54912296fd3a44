//! Clear integers of any width, with the ops of MLIR's `arith` made total.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint};
use serde::Deserialize;

use crate::{Error, Result};

/// The widest integer that a program may have.
pub(crate) const MAX_WIDTH: u32 = 1 << 16;

/// A signless clear integer. Both operands of an op have the same width.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Int {
    width: u32,
    /// Below 2^width.
    bits: BigUint,
}

/// A comparison, named as in `arith.cmpi`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Predicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

impl Int {
    /// The low `width` bits of `bits`.
    pub fn new(width: u32, bits: u64) -> Self {
        Self::from_unsigned(width, bits.into())
    }

    /// The low `width` bits of a little-endian number.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        Self::from_unsigned(width, BigUint::from_bytes_le(bytes))
    }

    /// The low `width` bits of `bits`.
    pub fn from_unsigned(width: u32, mut bits: BigUint) -> Self {
        if bits.bits() > width.into() {
            bits &= all_ones(width);
        }
        Self { width, bits }
    }

    /// The low `width` bits of `value` in two's complement.
    pub fn from_signed(width: u32, value: BigInt) -> Self {
        let (_, bits) = (value & BigInt::from(all_ones(width))).into_parts();
        Self { width, bits }
    }

    /// A value that lies in the signed or the unsigned range of `width` bits.
    pub fn exact(width: u32, value: BigInt) -> Result<Self> {
        if !(1..=MAX_WIDTH).contains(&width) {
            return Err(Error::Argument(format!(
                "an integer has 1 to {MAX_WIDTH} bits, not {width}"
            )));
        }
        let int = Self::from_signed(width, value.clone());
        if int.signed() != value && BigInt::from(int.bits.clone()) != value {
            return Err(Error::Argument(format!(
                "{value} does not fit in {width} bits"
            )));
        }
        Ok(int)
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The bit pattern.
    pub fn unsigned(&self) -> &BigUint {
        &self.bits
    }

    /// The value in two's complement.
    pub fn signed(&self) -> BigInt {
        let bits = BigInt::from(self.bits.clone());
        if self.is_negative() {
            bits - (BigInt::from(1) << self.width)
        } else {
            bits
        }
    }

    /// The value, in two's complement or not.
    pub fn value(&self, is_signed: bool) -> BigInt {
        match is_signed {
            true => self.signed(),
            false => self.bits.clone().into(),
        }
    }

    /// The bit pattern in ⌈width/8⌉ bytes.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        let mut bytes = self.bits.to_bytes_le();
        bytes.resize(self.width.div_ceil(8) as usize, 0);
        bytes
    }

    /// The low 64 bits of the value in two's complement.
    pub fn low_signed(&self) -> i64 {
        let unused = u64::BITS.saturating_sub(self.width.max(1));
        let low = self.bits.iter_u64_digits().next().unwrap_or(0);
        (low << unused) as i64 >> unused
    }

    /// One bit, counted from the lowest.
    pub fn bit(&self, position: u32) -> bool {
        self.bits.bit(position.into())
    }

    /// `arith.addi`.
    pub fn addi(&self, other: &Self) -> Self {
        self.wrap(&self.bits + &other.bits)
    }

    /// `arith.subi`.
    pub fn subi(&self, other: &Self) -> Self {
        if self.bits >= other.bits {
            self.wrap(&self.bits - &other.bits)
        } else {
            self.wrap_signed(-BigInt::from(&other.bits - &self.bits))
        }
    }

    /// `arith.muli`.
    pub fn muli(&self, other: &Self) -> Self {
        self.wrap(&self.bits * &other.bits)
    }

    /// `arith.divui`. Division by zero gives all ones.
    pub fn divui(&self, other: &Self) -> Self {
        if other.is_zero() {
            return self.wrap(all_ones(self.width));
        }
        self.wrap(&self.bits / &other.bits)
    }

    /// `arith.divsi`. Division by zero gives −1, and MIN / −1 gives MIN.
    pub fn divsi(&self, other: &Self) -> Self {
        if other.is_zero() {
            return self.wrap(all_ones(self.width));
        }
        self.wrap_signed(self.signed() / other.signed())
    }

    /// `arith.remui`. Division by zero leaves the dividend.
    pub fn remui(&self, other: &Self) -> Self {
        if other.is_zero() {
            return self.clone();
        }
        self.wrap(&self.bits % &other.bits)
    }

    /// `arith.remsi`. Division by zero leaves the dividend.
    pub fn remsi(&self, other: &Self) -> Self {
        if other.is_zero() {
            return self.clone();
        }
        self.wrap_signed(self.signed() % other.signed())
    }

    /// `arith.andi`.
    pub fn andi(&self, other: &Self) -> Self {
        self.wrap(&self.bits & &other.bits)
    }

    /// `arith.ori`.
    pub fn ori(&self, other: &Self) -> Self {
        self.wrap(&self.bits | &other.bits)
    }

    /// `arith.xori`.
    pub fn xori(&self, other: &Self) -> Self {
        self.wrap(&self.bits ^ &other.bits)
    }

    /// `arith.shli`. A shift by the width or more gives 0.
    pub fn shli(&self, amount: &Self) -> Self {
        self.wrap(&self.bits << self.shift_amount(amount))
    }

    /// `arith.shrui`. A shift by the width or more gives 0.
    pub fn shrui(&self, amount: &Self) -> Self {
        self.wrap(&self.bits >> self.shift_amount(amount))
    }

    /// `arith.shrsi`. A shift by the width or more leaves only the sign.
    pub fn shrsi(&self, amount: &Self) -> Self {
        self.wrap_signed(self.signed() >> self.shift_amount(amount))
    }

    /// `arith.cmpi`.
    pub fn cmpi(&self, predicate: Predicate, other: &Self) -> Self {
        let unsigned = self.bits.cmp(&other.bits);
        let signed = other.is_negative().cmp(&self.is_negative()).then(unsigned);
        let holds = match predicate {
            Predicate::Eq => unsigned == Ordering::Equal,
            Predicate::Ne => unsigned != Ordering::Equal,
            Predicate::Slt => signed.is_lt(),
            Predicate::Sle => signed.is_le(),
            Predicate::Sgt => signed.is_gt(),
            Predicate::Sge => signed.is_ge(),
            Predicate::Ult => unsigned.is_lt(),
            Predicate::Ule => unsigned.is_le(),
            Predicate::Ugt => unsigned.is_gt(),
            Predicate::Uge => unsigned.is_ge(),
        };
        Self::new(1, holds.into())
    }

    /// `arith.select`, with this as the condition.
    pub fn select<T: Clone>(&self, if_true: &T, if_false: &T) -> T {
        if self.bit(0) { if_true } else { if_false }.clone()
    }

    /// `arith.extui`.
    pub fn extui(&self, width: u32) -> Self {
        Self::from_unsigned(width, self.bits.clone())
    }

    /// `arith.extsi`.
    pub fn extsi(&self, width: u32) -> Self {
        Self::from_signed(width, self.signed())
    }

    /// `arith.trunci`.
    pub fn trunci(&self, width: u32) -> Self {
        Self::from_unsigned(width, self.bits.clone())
    }

    fn is_zero(&self) -> bool {
        self.bits == BigUint::ZERO
    }

    fn is_negative(&self) -> bool {
        self.bit(self.width.saturating_sub(1))
    }

    fn shift_amount(&self, amount: &Self) -> u32 {
        u32::try_from(&amount.bits).map_or(self.width, |amount| amount.min(self.width))
    }

    fn wrap(&self, bits: BigUint) -> Self {
        Self::from_unsigned(self.width, bits)
    }

    fn wrap_signed(&self, value: BigInt) -> Self {
        Self::from_signed(self.width, value)
    }
}

fn all_ones(width: u32) -> BigUint {
    (BigUint::from(1u8) << width) - 1u8
}
