//! The typing rule of each op.

use super::format::Type::{Addends, Digit, Int, Ints, Selector, Wide, Word, Words};
use super::format::{Op, Type, network_outputs};
use scytale_client::ensure;

use crate::Parameters;
use crate::digit::{DigitType, check_word};
use crate::executor::{check_kept_digits, check_tracking};
use crate::network::{Arity, Network, Table};

/// The types that a block, a function or an instruction takes and gives.
#[derive(PartialEq)]
pub(super) struct Shape {
    pub inputs: Vec<Type>,
    pub outputs: Vec<Type>,
}

pub(super) struct Typing<'a> {
    pub parameters: &'a Parameters,
    pub functions: &'a [Shape],
    /// How many checks in the clear the program has.
    pub checks: usize,
}

impl Typing<'_> {
    /// Checks an op against the types of its registers and of its blocks.
    pub fn check(&self, op: &Op, shape: &Shape, blocks: &[Shape]) -> Result<(), String> {
        let (operands, results) = (&shape.inputs[..], &shape.outputs[..]);
        let fits = match op {
            Op::Assert(index) => {
                ensure!(
                    *index < self.checks,
                    "it is check {index} of {}",
                    self.checks
                );
                operands == [Int(1)] && results.is_empty()
            }
            Op::Call(index) => {
                let count = self.functions.len();
                let callee = self.functions.get(*index);
                callee.ok_or_else(|| format!("it calls function {index} of {count}"))? == shape
            }
            Op::If(_) | Op::For(_) | Op::While(_) => control_fits(op, operands, results, blocks),
            Op::Split
            | Op::KeepingSplit(_)
            | Op::Join
            | Op::TrackingJoin(..)
            | Op::PublicWord
            | Op::PublicSelector(_)
            | Op::Bootstrap(..)
            | Op::VerticalPacking(_)
            | Op::Linear(..)
            | Op::Network(..) => self.encrypted_fits(op, operands, results)?,
            Op::Pack => matches!(operands, [Words(..)]) && operands == results,
            Op::PackedLookup(lookup) => lookup.fits(operands, results)?,
            Op::PackedStore(store) => store.fits(operands, results)?,
            Op::Addends => matches!(
                (operands, results),
                ([Words(from, _), Int(..=u64::BITS)], [Addends(to, _)]) if from == to
            ),
            Op::WideSum(sum) => sum.fits(operands, results, self.parameters)?,
            Op::WideWord { .. } => matches!((operands, results), ([Wide(_)], [Word(_)])),
            _ => match *results {
                [result] => clear_fits(op, operands, result)?,
                _ => false,
            },
        };
        let blocks = blocks.iter().map(|block| format!(", with a block {block}"));
        ensure!(
            fits,
            "its op cannot have the type {shape}{}",
            blocks.collect::<String>()
        );
        Ok(())
    }

    fn encrypted_fits(&self, op: &Op, operands: &[Type], results: &[Type]) -> Result<bool, String> {
        let selectors = operands.iter().take_while(|&&ty| ty == Selector).count();
        Ok(match (op, operands, results) {
            (Op::Split, &[Word(width)], digits) | (Op::Join, digits, &[Word(width)]) => {
                check_word(width, digit_types(digits), self.parameters)?;
                all_digits(digits)
            }
            (Op::KeepingSplit(capacity), ..) => {
                check_kept_digits(*capacity)?;
                self.encrypted_fits(&Op::Split, operands, results)?
            }
            (&Op::TrackingJoin(own, adds, limit), ..) => {
                check_tracking(own, adds, limit)?;
                self.encrypted_fits(&Op::Join, operands, results)?
            }
            (Op::PublicWord, [Int(from)], [Word(to)]) => from == to,
            (Op::PublicSelector(bit), [Int(width)], [Selector]) => {
                ensure!(bit < width, "it reads bit {bit} of {width}");
                true
            }
            (Op::Bootstrap(bits, _), [Digit(digit)], _) => {
                digit.check_bootstrap(bits, self.parameters)?;
                results.len() == bits.len() && results.iter().all(|&ty| ty == Selector)
            }
            (Op::VerticalPacking(rows), _, &[Digit(digit)]) if selectors == operands.len() => {
                Table { digit, rows }.check(selectors)?;
                true
            }
            (Op::Linear(weights, _), _, [Digit(_)]) => {
                operands.len() == weights.len() && all_digits(operands)
            }
            (Op::Network(nodes, extractions), ..) => {
                let rest = &operands[selectors..];
                let digits = rest.iter().map_while(|ty| ty.digit()).count();
                let amounts = &rest[digits..];
                let arity = Arity {
                    selectors,
                    digits,
                    amounts: amounts.len(),
                };
                let outputs = &network_outputs(extractions, digit_types(results));
                let polynomial_size = self.parameters.polynomial_size();
                Network { nodes, outputs }.check(arity, polynomial_size)?;
                amounts.iter().all(|ty| matches!(ty, Int(..=u64::BITS)))
                    && all_digits(results)
                    && results.len() == extractions.len()
            }
            _ => false,
        })
    }
}

fn clear_fits(op: &Op, operands: &[Type], result: Type) -> Result<bool, String> {
    let element_of = |array: Type| array.array().map(|(element, _)| element);
    Ok(match (op, operands, result) {
        (Op::Constant(constant), [], Int(width)) => {
            check_constant(&constant.bytes, width, 1)?;
            true
        }
        (Op::Constant(constant), [], Ints(width, length)) => {
            check_constant(&constant.bytes, width, length)?;
            true
        }
        (Op::Cmpi(_), [Int(left), Int(right)], Int(1)) => left == right,
        (Op::Extui | Op::Extsi, &[Int(from)], Int(to)) => from <= to,
        (Op::Trunci, &[Int(from)], Int(to)) => from >= to,
        (Op::Select, &[Int(1), if_true, if_false], _) => if_true == result && if_false == result,
        (Op::FromElements, ..) => result.array().is_some_and(|(element, length)| {
            operands.len() == length && operands.iter().all(|&ty| ty == element)
        }),
        (Op::Splat, &[element], _) => element_of(result) == Some(element),
        (Op::Extract, &[array, Int(_)], _) => element_of(array) == Some(result),
        (Op::Insert, &[element, array, Int(_)], _) => {
            array == result && element_of(array) == Some(element)
        }
        (_, &[left, right], Int(_)) => {
            op.arithmetic().is_some() && left == result && right == result
        }
        _ => false,
    })
}

fn control_fits(op: &Op, operands: &[Type], results: &[Type], blocks: &[Shape]) -> bool {
    match (op, operands, blocks) {
        (Op::If(_), [Int(1)], _) => blocks
            .iter()
            .all(|block| block.inputs.is_empty() && block.outputs == results),
        (Op::For(_), [counter @ Int(_), upper, step, initial @ ..], [body]) => {
            upper == counter
                && step == counter
                && initial == results
                && body.inputs.split_first() == Some((counter, results))
                && body.outputs == results
        }
        (Op::While(_), _, [before, after]) => {
            before.inputs == operands
                && before.outputs.split_first() == Some((&Int(1), results))
                && after.inputs == results
                && after.outputs == operands
        }
        _ => false,
    }
}

fn check_constant(bytes: &[u8], width: u32, length: usize) -> Result<(), String> {
    let (stride, found) = (width.div_ceil(8) as usize, bytes.len());
    ensure!(
        found == stride || found == stride * length,
        "a constant of {length} x i{width} cannot have {found} bytes"
    );
    let unused_bits = 8 * stride as u32 - width;
    let mut top_bytes = bytes.iter().skip(stride - 1).step_by(stride);
    ensure!(
        top_bytes.all(|byte| byte.leading_zeros() >= unused_bits),
        "a constant does not fit in {width} bits"
    );
    Ok(())
}

fn all_digits(types: &[Type]) -> bool {
    digit_types(types).count() == types.len()
}

fn digit_types(types: &[Type]) -> impl Iterator<Item = DigitType> {
    types.iter().filter_map(|ty| ty.digit())
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "({}) -> ({})", list(&self.inputs), list(&self.outputs))
    }
}

fn list(types: &[Type]) -> String {
    const SHOWN: usize = 8;
    let mut names: Vec<_> = types.iter().take(SHOWN).map(Type::to_string).collect();
    if types.len() > SHOWN {
        names.push(format!("and {} more", types.len() - SHOWN));
    }
    names.join(", ")
}
