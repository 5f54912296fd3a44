//! The payload of a program file, field for field. See docs/reference/program-file.md.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer};
use serde_bytes::ByteBuf;

use scytale_client::ensure;

use super::packed::{LookupRecord, StoreRecord, SumRecord};
use crate::digit::DigitType;
use crate::network::{Node, Output, output};
use crate::{Array, Check, Int, Port, Predicate, Prediction, ResultNoise, Signature};

/// How deep blocks may nest in one function.
pub(super) const MAX_BLOCK_DEPTH: usize = 64;

/// An index into a function's registers.
pub(super) type Register = u32;

/// Version 1 has the first six fields, by position.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Payload {
    pub parameters: String,
    pub signature: Signature,
    pub report: String,
    pub types: Vec<Type>,
    pub functions: Vec<Function>,
    pub entry: usize,
    /// Those in the clear.
    #[serde(default)]
    pub checks: Vec<Check>,
    #[serde(default)]
    pub status: Option<StatusResult>,
    #[serde(default)]
    pub refreshed: Option<ResultNoise>,
}

/// The entry function's last result, if any check is secret.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StatusResult {
    pub width: u32,
    pub prediction: Prediction,
    #[serde(deserialize_with = "shared_list")]
    pub checks: Arc<[Check]>,
    pub longest_path: u32,
}

fn shared_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<[Check]>, D::Error> {
    Vec::deserialize(deserializer).map(Arc::from)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Type {
    Int(u32),
    Word(u32),
    /// The width and the length.
    Ints(u32, usize),
    /// The width and the length.
    Words(u32, usize),
    Digit(DigitType),
    Selector,
    /// The width and the length.
    Addends(u32, usize),
    Wide(u32),
}

#[derive(Deserialize)]
pub(super) struct Function {
    pub name: String,
    /// Each register's index into the program's types.
    pub registers: Vec<u32>,
    pub body: Block,
}

#[derive(Deserialize)]
pub(super) struct Block {
    pub parameters: Vec<Register>,
    pub instructions: Vec<Instruction>,
    pub yields: Vec<Register>,
    /// The registers that die when the block ends.
    #[serde(skip)]
    pub last_uses: Vec<Register>,
}

#[derive(Deserialize)]
pub(super) struct Instruction {
    pub op: Op,
    pub operands: Vec<Register>,
    pub results: Vec<Register>,
    /// The registers that die when the instruction ends.
    #[serde(skip)]
    pub last_uses: Vec<Register>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Op {
    Constant(Constant),
    Addi,
    Subi,
    Muli,
    Divui,
    Divsi,
    Remui,
    Remsi,
    Andi,
    Ori,
    Xori,
    Shli,
    Shrui,
    Shrsi,
    Cmpi(Predicate),
    Extui,
    Extsi,
    Trunci,
    Select,
    FromElements,
    Splat,
    Extract,
    Insert,

    /// An index into the checks.
    Assert(usize),
    Call(usize),
    If(Box<[Block; 2]>),
    For(Box<Block>),
    While(Box<[Block; 2]>),

    Split,
    /// How many digits have their selectors kept.
    KeepingSplit(u32),
    Join,
    /// The variances `own`, `adds` and `limit`.
    TrackingJoin(f64, f64, Option<f64>),
    PublicWord,
    PublicSelector(u32),
    Bootstrap(Vec<u8>, Prediction),
    VerticalPacking(ByteBuf),
    /// The weights and the constant.
    Linear(Vec<i32>, i32),
    /// The nodes, and the node and coefficient of each result.
    Network(Vec<Node>, Vec<(u32, u32)>),
    Pack,
    PackedLookup(Box<LookupRecord>),
    PackedStore(Box<StoreRecord>),
    Addends,
    WideSum(Box<SumRecord>),
    WideWord {
        returned: bool,
    },
}

#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Constant {
    pub bytes: ByteBuf,
    /// An array is decoded once, however often its function runs.
    #[serde(skip)]
    pub array: OnceLock<Array<Int>>,
}

impl Payload {
    pub fn decode(mut bytes: &[u8]) -> Result<Self, String> {
        let mut deserializer = rmp_serde::Deserializer::new(&mut bytes);
        // A block takes at most five levels. This keeps the decoder's recursion
        // within the stack, and the checker then enforces the exact limit.
        deserializer.set_max_depth(5 * (MAX_BLOCK_DEPTH + 4));
        let payload = Self::deserialize(&mut deserializer)
            .map_err(|error| format!("cannot decode it: {error}"))?;
        ensure!(bytes.is_empty(), "{} bytes follow its end", bytes.len());
        Ok(payload)
    }

    /// The type of a register that has been checked.
    pub fn type_of(&self, function: &Function, register: Register) -> Type {
        self.types[function.registers[register as usize] as usize]
    }
}

impl Op {
    /// The meaning of an op on two ints that gives a third of the same width.
    pub fn arithmetic(&self) -> Option<fn(&Int, &Int) -> Int> {
        Some(match self {
            Self::Addi => Int::addi,
            Self::Subi => Int::subi,
            Self::Muli => Int::muli,
            Self::Divui => Int::divui,
            Self::Divsi => Int::divsi,
            Self::Remui => Int::remui,
            Self::Remsi => Int::remsi,
            Self::Andi => Int::andi,
            Self::Ori => Int::ori,
            Self::Xori => Int::xori,
            Self::Shli => Int::shli,
            Self::Shrui => Int::shrui,
            Self::Shrsi => Int::shrsi,
            _ => return None,
        })
    }

    pub fn blocks(&self) -> &[Block] {
        match self {
            Self::If(blocks) | Self::While(blocks) => &blocks[..],
            Self::For(block) => std::slice::from_ref(block),
            _ => &[],
        }
    }

    pub fn blocks_mut(&mut self) -> &mut [Block] {
        match self {
            Self::If(blocks) | Self::While(blocks) => &mut blocks[..],
            Self::For(block) => std::slice::from_mut(block),
            _ => &mut [],
        }
    }
}

/// A network's outputs, from its extractions and its results' types.
pub(super) fn network_outputs(
    extractions: &[(u32, u32)],
    types: impl Iterator<Item = DigitType>,
) -> Vec<Output> {
    let typed = extractions.iter().zip(types);
    typed
        .map(|(&(node, coefficient), digit)| output(node, coefficient, digit))
        .collect()
}

impl Type {
    pub fn of_port(port: &Port) -> Self {
        match (port.shape.is_empty(), port.secret) {
            (true, false) => Self::Int(port.width),
            (true, true) => Self::Word(port.width),
            (false, false) => Self::Ints(port.width, port.length()),
            (false, true) => Self::Words(port.width, port.length()),
        }
    }

    /// An array's element type and length.
    pub fn array(self) -> Option<(Self, usize)> {
        match self {
            Self::Ints(width, length) => Some((Self::Int(width), length)),
            Self::Words(width, length) => Some((Self::Word(width), length)),
            _ => None,
        }
    }

    pub fn digit(self) -> Option<DigitType> {
        match self {
            Self::Digit(digit) => Some(digit),
            _ => None,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(width) => write!(f, "i{width}"),
            Self::Word(width) => write!(f, "word<{width}>"),
            Self::Ints(width, length) => write!(f, "{length} x i{width}"),
            Self::Words(width, length) => write!(f, "{length} x word<{width}>"),
            Self::Digit(digit) => {
                let code = if digit.folded { "folded" } else { "binary" };
                write!(f, "digit<{}, scale {}, {code}>", digit.width, digit.scale)
            }
            Self::Selector => write!(f, "selector"),
            Self::Addends(width, length) => write!(f, "addends<{length} x {width}>"),
            Self::Wide(width) => write!(f, "wide<{width}>"),
        }
    }
}
