//! The ciphertext file. Each digit is written in the form that it is held in.

use std::collections::HashMap;
use std::sync::Arc;

use scytale_kernel::{Digit, SeededSelector, StoredDigit};
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteArray, ByteBuf};

use super::keys::ListRecord;
use super::payload::{from_bytes, to_bytes};
use super::{FileBytes, FileKind, Persist};
use crate::ciphertext::Carried;
use crate::digit::{DigitType, canonical_digits};
use crate::{Bundle, Ciphertext, Int, KeyIdentity, Part, Port, Result, Role, Scalar};

#[derive(Serialize, Deserialize)]
struct Contents {
    role: Role,
    compact_masks: Vec<ByteBuf>,
    packed_masks: Vec<ByteBuf>,
    parts: Vec<PartRecord>,
}

#[derive(Serialize, Deserialize)]
struct PartRecord {
    port: Port,
    index: Vec<usize>,
    elements: Vec<ScalarRecord>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ScalarRecord {
    Public(ByteBuf),
    /// The log2 of a bound on the noise's variance, and the digits.
    Secret(f64, Vec<(DigitRecord, Vec<ListRecord>)>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum DigitRecord {
    Whole(ByteBuf),
    Seeded(ByteArray<16>, u64),
    /// A mask's number, a position and a body.
    Compact(usize, usize, u64),
    /// Likewise.
    Packed(usize, usize, u32),
}

impl Persist for Bundle {
    const KIND: FileKind = FileKind::Ciphertexts;

    fn to_bytes(&self) -> Result<FileBytes> {
        let mut writer = Writer::default();
        let parts = self.parts().iter().map(|part| writer.part(part));
        let contents = Contents {
            role: self.role(),
            parts: parts.collect::<Result<_>>()?,
            compact_masks: writer.compact.masks,
            packed_masks: writer.packed.masks,
        };
        Self::KIND.encode_keyed(self.identity(), &contents)
    }

    fn from_bytes(file: &[u8]) -> Result<Self> {
        let (key, contents) = Self::KIND.decode_keyed::<Contents>(file)?;
        let reader = Reader {
            key: &key,
            compact: read_masks(contents.compact_masks, u64::from_le_bytes)?,
            packed: read_masks(contents.packed_masks, u32::from_le_bytes)?,
        };
        let parts = contents.parts.into_iter().map(|part| reader.part(part));
        let parts = parts.collect::<Result<_, _>>();
        let parts = parts.map_err(|reason| Self::KIND.invalid(reason))?;
        Self::new(&key, contents.role, parts).map_err(|error| Self::KIND.invalid(error))
    }
}

#[derive(Default)]
struct Writer {
    compact: MaskTable,
    packed: MaskTable,
}

/// The masks that digits share, each written once.
#[derive(Default)]
struct MaskTable {
    masks: Vec<ByteBuf>,
    numbers_by_address: HashMap<usize, usize>,
}

impl MaskTable {
    fn number<T: Copy, const N: usize>(
        &mut self,
        mask: &Arc<[T]>,
        each: fn(T) -> [u8; N],
    ) -> usize {
        let entry = self.numbers_by_address.entry(Arc::as_ptr(mask).addr());
        *entry.or_insert_with(|| {
            self.masks.push(to_bytes(mask, each).into());
            self.masks.len() - 1
        })
    }
}

impl Writer {
    fn part(&mut self, part: &Part) -> Result<PartRecord> {
        let elements = part.elements.iter().map(|scalar| self.scalar(scalar));
        Ok(PartRecord {
            port: part.port.without_prediction(),
            index: part.index.clone(),
            elements: elements.collect::<Result<_>>()?,
        })
    }

    fn scalar(&mut self, scalar: &Scalar) -> Result<ScalarRecord> {
        Ok(match scalar {
            Scalar::Public(int) => {
                let mut bytes = int.unsigned().to_bytes_le();
                bytes.resize(int.width().div_ceil(8) as usize, 0);
                ScalarRecord::Public(bytes.into())
            }
            Scalar::Secret(ciphertext) => {
                let digits = ciphertext.digits.iter().map(|carried| {
                    let selectors = carried.selectors().iter();
                    let selectors =
                        selectors.map(|bit| ListRecord::new(bit.as_list(), u64::to_le_bytes));
                    Ok((self.digit(&carried.stored()?), selectors.collect()))
                });
                ScalarRecord::Secret(ciphertext.log2_variance, digits.collect::<Result<_>>()?)
            }
        })
    }

    fn digit(&mut self, digit: &StoredDigit) -> DigitRecord {
        match digit {
            StoredDigit::Whole(digit) => {
                DigitRecord::Whole(to_bytes(digit.as_slice(), u64::to_le_bytes).into())
            }
            StoredDigit::Seeded { seed, body } => {
                DigitRecord::Seeded(seed.to_le_bytes().into(), *body)
            }
            StoredDigit::Compact {
                mask,
                position,
                body,
            } => DigitRecord::Compact(
                self.compact.number(mask, u64::to_le_bytes),
                *position,
                *body,
            ),
            StoredDigit::Packed {
                mask,
                position,
                body,
            } => DigitRecord::Packed(self.packed.number(mask, u32::to_le_bytes), *position, *body),
        }
    }
}

/// Checks digits, but expands none: a file takes about its own size in memory.
struct Reader<'a> {
    key: &'a KeyIdentity,
    compact: Vec<Arc<[u64]>>,
    packed: Vec<Arc<[u32]>>,
}

fn read_masks<T, const N: usize>(
    masks: Vec<ByteBuf>,
    each: fn([u8; N]) -> T,
) -> Result<Vec<Arc<[T]>>> {
    let masks = masks
        .into_iter()
        .map(|bytes| from_bytes(&bytes, each).map(Arc::from));
    let masks = masks.collect::<Option<_>>();
    masks.ok_or_else(|| Bundle::KIND.invalid("a mask ends within an integer"))
}

impl Reader<'_> {
    fn part(&self, record: PartRecord) -> Result<Part, String> {
        let PartRecord {
            port,
            index,
            elements,
        } = record;
        port.check_size()?;
        let elements = elements
            .into_iter()
            .map(|scalar| self.scalar(scalar, port.width));
        let elements = elements.collect::<Result<_, _>>()?;
        Ok(Part {
            port,
            index,
            elements,
        })
    }

    fn scalar(&self, record: ScalarRecord, width: u32) -> Result<Scalar, String> {
        match record {
            ScalarRecord::Public(bytes) => {
                let found = bytes.len();
                ensure!(
                    found == width.div_ceil(8) as usize,
                    "an integer of {width} bits has {found} bytes"
                );
                Ok(Scalar::Public(Int::from_le_bytes(width, &bytes)))
            }
            ScalarRecord::Secret(log2_variance, digits) => {
                let bounded = log2_variance.is_finite();
                ensure!(bounded, "a noise bound is {log2_variance}");
                let types: Vec<_> = canonical_digits(width, self.key.parameters()).collect();
                let found = digits.len();
                ensure!(
                    found == types.len(),
                    "an integer of {width} bits has {found} digits"
                );
                let digits = digits.into_iter().zip(types);
                let digits =
                    digits.map(|((digit, selectors), ty)| self.carried(digit, selectors, ty));
                let digits = digits.collect::<Option<_>>();
                Ok(Scalar::Secret(Ciphertext {
                    key: self.key.clone(),
                    width,
                    digits: digits.ok_or("a digit does not fit its parameter set")?,
                    log2_variance,
                }))
            }
        }
    }

    fn carried(
        &self,
        digit: DigitRecord,
        selectors: Vec<ListRecord>,
        ty: DigitType,
    ) -> Option<Carried> {
        let parameters = self.key.parameters();
        let digit = self.digit(digit).filter(|digit| digit.fits(parameters))?;
        let selectors = selectors.into_iter().map(|record| {
            SeededSelector::from_list(parameters, record.into_list(u64::from_le_bytes)?)
        });
        let selectors: Vec<_> = selectors.collect::<Option<_>>()?;
        let all_or_none = selectors.is_empty() || selectors.len() == usize::from(ty.width);
        all_or_none.then_some(Carried::Stored(digit, selectors))
    }

    fn digit(&self, record: DigitRecord) -> Option<StoredDigit> {
        Some(match record {
            DigitRecord::Whole(bytes) => {
                let data = from_bytes(&bytes, u64::from_le_bytes)?;
                StoredDigit::Whole(Digit::from_vec(self.key.parameters(), data)?)
            }
            DigitRecord::Seeded(seed, body) => StoredDigit::Seeded {
                seed: u128::from_le_bytes(seed.into_array()),
                body,
            },
            DigitRecord::Compact(number, position, body) => StoredDigit::Compact {
                mask: Arc::clone(self.compact.get(number)?),
                position,
                body,
            },
            DigitRecord::Packed(number, position, body) => StoredDigit::Packed {
                mask: Arc::clone(self.packed.get(number)?),
                position,
                body,
            },
        })
    }
}
