//! Integers and digits, as ciphertext files and a cluster's messages hold them.
//! Each digit is written in the form that it is held in.

use std::collections::HashMap;
use std::sync::Arc;

use crate::ensure;
use crate::lwe::{Digit, FreshDigit, FreshMask, SeededSelector, StoredDigit, WideLayout};
use bytemuck::Pod;
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteArray, ByteBuf};

use super::fresh::{MaskRecord, Run, RunWriter};
use super::keys::ListRecord;
use super::payload::{from_bytes, to_bytes};
use crate::ciphertext::{PortableDigit, fresh_log2_variance, needs_real_keys};
use crate::digit::canonical_digits;
use crate::public_array::only_arguments_are_arrays;
use crate::status::{Status, check_status};
use crate::wide::{SIMULATED_PIECES, WideForm};
use crate::{Check, Ciphertext, Int, KeyIdentity, Result, Scalar};

type Digits = Arc<[PortableDigit]>;

/// What several values share, and refer to by number.
#[derive(Serialize, Deserialize)]
pub(super) struct Shared {
    pub compact_masks: Vec<ByteBuf>,
    pub packed_masks: Vec<ByteBuf>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub statuses: Vec<StatusRecord>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StatusRecord {
    width: u32,
    code: SecretRecord,
    pub checks: Vec<Check>,
    longest_path: u32,
}

/// The log2 of a bound on the noise's variance, and the digits.
type SecretRecord = (f64, Vec<(DigitRecord, Vec<ListRecord>)>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ScalarRecord {
    Public(ByteBuf),
    Secret(SecretRecord),
    /// The number of its status, and the value.
    Checked(usize, SecretRecord),
    /// Any number of whole elements, straight from encryption.
    Fresh(Vec<Run>),
    Wide(WideRecord),
    /// The number of a public array, which only a message may have.
    Array(usize),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WideRecord {
    tops: ByteBuf,
    signed: bool,
    /// The number of its status.
    status: Option<usize>,
    log2_variance: f64,
    windows: Vec<DigitRecord>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum DigitRecord {
    Whole(ByteBuf),
    Seeded(ByteArray<16>, u64),
    /// A mask's number, a position and a body.
    Compact(usize, usize, u64),
    /// Likewise.
    Packed(usize, usize, u32),
    /// A run of one digit.
    Fresh(Run),
    /// A simulation's phase, which no file may hold.
    Clear(u16),
    /// Likewise.
    ClearFresh(u16, u64, usize),
}

#[derive(Default)]
pub(super) struct Writer {
    in_transit: bool,
    /// Whether it has written a fresh digit or a wide sum, which version 1 cannot hold.
    pub has_new_forms: bool,
    compact: MaskTable,
    packed: MaskTable,
    statuses: Vec<StatusRecord>,
    status_numbers: HashMap<*const Status, usize>,
}

/// The masks that digits share, each written once.
#[derive(Default)]
struct MaskTable {
    masks: Vec<ByteBuf>,
    numbers_by_address: HashMap<usize, usize>,
}

impl MaskTable {
    fn number<T: Pod>(&mut self, mask: &Arc<[T]>) -> usize {
        let entry = self.numbers_by_address.entry(Arc::as_ptr(mask).addr());
        *entry.or_insert_with(|| {
            self.masks.push(to_bytes(mask));
            self.masks.len() - 1
        })
    }
}

impl Writer {
    /// A writer that takes simulated digits too.
    pub fn for_transit() -> Self {
        Self {
            in_transit: true,
            ..Self::default()
        }
    }

    pub fn into_shared(self) -> Shared {
        Shared {
            compact_masks: self.compact.masks,
            packed_masks: self.packed.masks,
            statuses: self.statuses,
        }
    }

    /// Neighbours that are straight from encryption make one record.
    pub fn elements(&mut self, elements: &[Scalar]) -> Result<Vec<ScalarRecord>> {
        let mut records = Vec::new();
        for group in elements.chunk_by(|a, b| fresh_digits(a).and(fresh_digits(b)).is_some()) {
            let mut writer = RunWriter::default();
            for digit in group.iter().filter_map(fresh_digits).flatten() {
                writer.push(self.fresh_mask(&digit.mask), digit);
            }
            records.push(match writer.runs.is_empty() {
                true => self.scalar(&group[0])?,
                false => ScalarRecord::Fresh(writer.runs),
            });
        }
        Ok(records)
    }

    pub fn scalar(&mut self, scalar: &Scalar) -> Result<ScalarRecord> {
        Ok(match scalar {
            Scalar::Public(int) => ScalarRecord::Public(int.to_le_bytes().into()),
            Scalar::Secret(ciphertext) => match (&ciphertext.wide, &ciphertext.status) {
                (Some(form), _) => ScalarRecord::Wide(self.wide(ciphertext, form)?),
                (None, None) => ScalarRecord::Secret(self.secret(ciphertext)?),
                (None, Some(status)) => {
                    ScalarRecord::Checked(self.status(status)?, self.secret(ciphertext)?)
                }
            },
            Scalar::Array(_) => return Err(only_arguments_are_arrays()),
        })
    }

    fn wide(&mut self, ciphertext: &Ciphertext, form: &WideForm) -> Result<WideRecord> {
        self.has_new_forms = true;
        let status = ciphertext.status.as_ref().map(|each| self.status(each));
        let windows = ciphertext.digits.iter().map(|window| self.digit(window));
        Ok(WideRecord {
            tops: form.layout.tops().to_vec().into(),
            signed: form.is_signed,
            status: status.transpose()?,
            log2_variance: ciphertext.log2_variance,
            windows: windows.collect::<Result<_>>()?,
        })
    }

    fn secret(&mut self, ciphertext: &Ciphertext) -> Result<SecretRecord> {
        let digits = ciphertext.digits.iter().map(|carried| {
            let selectors = carried.selectors().iter();
            let selectors = selectors.map(|bit| ListRecord::new(bit.as_list()));
            Ok((self.digit(carried)?, selectors.collect()))
        });
        Ok((ciphertext.log2_variance, digits.collect::<Result<_>>()?))
    }

    /// Writes a status unless it has been written, and gives its number.
    fn status(&mut self, status: &Arc<Status>) -> Result<usize> {
        if let Some(&number) = self.status_numbers.get(&Arc::as_ptr(status)) {
            return Ok(number);
        }
        let (number, code) = (self.statuses.len(), self.secret(&status.code)?);
        self.status_numbers.insert(Arc::as_ptr(status), number);
        self.statuses.push(StatusRecord {
            width: status.code.width,
            code,
            checks: status.checks.to_vec(),
            longest_path: status.longest_path,
        });
        Ok(number)
    }

    pub fn digit(&mut self, carried: &PortableDigit) -> Result<DigitRecord> {
        Ok(match *carried {
            PortableDigit::Stored(ref digit, _) => self.stored_digit(digit),
            PortableDigit::Fresh(ref digit) => {
                DigitRecord::Fresh(Run::new(self.fresh_mask(&digit.mask), digit))
            }
            _ if !self.in_transit => return Err(needs_real_keys()),
            PortableDigit::Simulated(phase) => DigitRecord::Clear(phase),
            PortableDigit::SimulatedFresh(phase, mask, at) => {
                DigitRecord::ClearFresh(phase, mask, at)
            }
        })
    }

    fn fresh_mask(&mut self, mask: &FreshMask) -> MaskRecord {
        self.has_new_forms = true;
        match mask {
            FreshMask::Seeded(seed) => MaskRecord::Seeded(seed.to_le_bytes().into()),
            FreshMask::Compact(mask) => MaskRecord::Compact(self.compact.number(mask)),
        }
    }

    fn stored_digit(&mut self, digit: &StoredDigit) -> DigitRecord {
        match digit {
            StoredDigit::Whole(digit) => DigitRecord::Whole(to_bytes(digit.as_slice())),
            StoredDigit::Seeded { seed, body } => {
                DigitRecord::Seeded(seed.to_le_bytes().into(), *body)
            }
            StoredDigit::Compact {
                mask,
                position,
                body,
            } => DigitRecord::Compact(self.compact.number(mask), *position, *body),
            StoredDigit::Packed {
                mask,
                position,
                body,
            } => DigitRecord::Packed(self.packed.number(mask), *position, *body),
        }
    }
}

/// The digits of an element, if they are fresh and it has nothing more to store.
fn fresh_digits(scalar: &Scalar) -> Option<Vec<&FreshDigit>> {
    let Scalar::Secret(ciphertext) = scalar else {
        return None;
    };
    let is_quiet = ciphertext.log2_variance <= fresh_log2_variance(&ciphertext.key);
    let digits = ciphertext.digits.iter().map(|digit| match digit {
        PortableDigit::Fresh(fresh) if is_quiet && !ciphertext.has_status() => Some(fresh),
        _ => None,
    });
    digits.collect()
}

/// Checks digits, but expands none: a file takes a few times its own size in memory.
pub(super) struct Reader<'a> {
    in_transit: bool,
    key: &'a KeyIdentity,
    compact: Vec<Arc<[u64]>>,
    packed: Vec<Arc<[u32]>>,
    statuses: Vec<Arc<Status>>,
}

fn read_masks<T: Pod>(masks: Vec<ByteBuf>) -> Result<Vec<Arc<[T]>>, String> {
    let masks = masks
        .into_iter()
        .map(|mask| Some(from_bytes(&mask)?.into()));
    let masks = masks.collect::<Option<_>>();
    masks.ok_or_else(|| "a mask ends within an integer".into())
}

impl<'a> Reader<'a> {
    /// Only one that is `in_transit` takes simulated digits.
    pub fn new(key: &'a KeyIdentity, shared: Shared, in_transit: bool) -> Result<Self, String> {
        let mut reader = Self {
            in_transit,
            key,
            compact: read_masks(shared.compact_masks)?,
            packed: read_masks(shared.packed_masks)?,
            statuses: Vec::new(),
        };
        for record in shared.statuses {
            check_status(record.width, record.checks.len())?;
            let status = Status {
                code: reader.secret(record.code, record.width)?,
                checks: record.checks.into(),
                longest_path: record.longest_path,
            };
            reader.statuses.push(Arc::new(status));
        }
        Ok(reader)
    }

    pub fn elements(&self, records: Vec<ScalarRecord>, width: u32) -> Result<Vec<Scalar>, String> {
        let mut elements = Vec::new();
        for record in records {
            match record {
                ScalarRecord::Fresh(runs) => {
                    let read = self.append_fresh(&mut elements, &runs, width);
                    read.ok_or("fresh bits do not fit their type or their set")?;
                }
                record => elements.push(self.scalar(record, width)?),
            }
        }
        Ok(elements)
    }

    fn append_fresh(&self, elements: &mut Vec<Scalar>, runs: &[Run], width: u32) -> Option<()> {
        let parameters = self.key.parameters();
        let widths = canonical_digits(width, parameters).map(|ty| usize::from(ty.width));
        let widths: Vec<_> = widths.collect();
        let mut digits = Vec::with_capacity(widths.len());
        let mut next_widths = widths.iter().copied().cycle();
        let bound = fresh_log2_variance(self.key);
        for run in runs {
            for digit in run.digits(&self.fresh_mask(&run.0)?, &mut next_widths, parameters)? {
                digits.push(PortableDigit::Fresh(digit));
                if digits.len() == widths.len() {
                    let own = digits.drain(..).collect();
                    let element = Ciphertext::from_digits(self.key, width, own, bound, None);
                    elements.push(Scalar::Secret(element));
                }
            }
        }
        digits.is_empty().then_some(())
    }

    fn fresh_mask(&self, record: &MaskRecord) -> Option<FreshMask> {
        Some(match record {
            MaskRecord::Seeded(seed) => FreshMask::Seeded(u128::from_le_bytes(**seed)),
            MaskRecord::Compact(number) => {
                FreshMask::Compact(Arc::clone(self.compact.get(*number)?))
            }
        })
    }

    pub fn scalar(&self, record: ScalarRecord, width: u32) -> Result<Scalar, String> {
        match record {
            ScalarRecord::Public(bytes) => {
                let found = bytes.len();
                ensure!(
                    found == width.div_ceil(8) as usize,
                    "an integer of {width} bits has {found} bytes"
                );
                Ok(Scalar::Public(Int::from_le_bytes(width, &bytes)))
            }
            ScalarRecord::Fresh(_) => Err("fresh bits stand where one element must".into()),
            ScalarRecord::Secret(secret) => self.secret(secret, width).map(Scalar::Secret),
            ScalarRecord::Checked(number, secret) => Ok(Scalar::Secret(Ciphertext {
                status: Some(self.status(number)?),
                ..self.secret(secret, width)?
            })),
            ScalarRecord::Wide(record) => self.wide(record, width).map(Scalar::Secret),
            ScalarRecord::Array(_) => Err("an array stands where one element must".into()),
        }
    }

    fn status(&self, number: usize) -> Result<Arc<Status>, String> {
        let status = self.statuses.get(number).cloned();
        status.ok_or_else(|| "a status is missing".into())
    }

    fn wide(&self, record: WideRecord, width: u32) -> Result<Ciphertext, String> {
        let layout = WideLayout::new(self.key.parameters(), record.tops.into_vec());
        let layout = layout.filter(|layout| layout.width() <= width);
        let layout = layout.ok_or_else(|| format!("a wide sum does not fit {width} bits"))?;
        let windows = record.windows.into_iter();
        let windows = windows.map(|window| self.digit(window, Vec::new()));
        let fit = |windows: &Digits| {
            let all = |is_so: fn(&PortableDigit) -> bool| windows.iter().all(is_so);
            windows.len() == layout.tops().len()
                && all(|each| matches!(each, PortableDigit::Stored(..)))
                || windows.len() == SIMULATED_PIECES
                    && all(|each| matches!(each, PortableDigit::Simulated(_)))
        };
        let windows = windows.collect::<Option<_>>().filter(fit);
        let windows = windows.ok_or("the windows of a wide sum do not fit it")?;
        let mut sum = self.ciphertext(width, windows, record.log2_variance)?;
        sum.status = record.status.map(|at| self.status(at)).transpose()?;
        let is_signed = record.signed;
        Ok(sum.into_wide(WideForm { layout, is_signed }))
    }

    fn ciphertext(&self, width: u32, digits: Digits, bound: f64) -> Result<Ciphertext, String> {
        ensure!(bound.is_finite(), "a noise bound is {bound}");
        Ok(Ciphertext::from_digits(
            self.key, width, digits, bound, None,
        ))
    }

    fn secret(&self, (bound, digits): SecretRecord, width: u32) -> Result<Ciphertext, String> {
        let types: Vec<_> = canonical_digits(width, self.key.parameters()).collect();
        let found = digits.len();
        ensure!(
            found == types.len(),
            "an integer of {width} bits has {found} digits"
        );
        let digits = digits.into_iter().zip(types);
        let digits = digits.map(|((digit, selectors), ty)| {
            let all_or_none = [0, usize::from(ty.width)].contains(&selectors.len());
            self.digit(digit, selectors).filter(|digit| match digit {
                PortableDigit::Fresh(fresh) => fresh.bits.len() == usize::from(ty.width),
                _ => all_or_none,
            })
        });
        let digits = digits.collect::<Option<_>>();
        let digits = digits.ok_or("a digit does not fit its parameter set")?;
        self.ciphertext(width, digits, bound)
    }

    pub fn digit(&self, record: DigitRecord, selectors: Vec<ListRecord>) -> Option<PortableDigit> {
        let parameters = self.key.parameters();
        let stored = match record {
            DigitRecord::Clear(phase) => {
                return self.in_transit.then_some(PortableDigit::Simulated(phase));
            }
            DigitRecord::ClearFresh(phase, mask, at) => {
                return self
                    .in_transit
                    .then_some(PortableDigit::SimulatedFresh(phase, mask, at));
            }
            DigitRecord::Fresh(run) => {
                let digit = run.only_digit(&self.fresh_mask(&run.0)?, parameters)?;
                return selectors.is_empty().then_some(PortableDigit::Fresh(digit));
            }
            DigitRecord::Whole(bytes) => {
                StoredDigit::Whole(Digit::from_vec(parameters, from_bytes(&bytes)?)?)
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
        };
        let read = |list: ListRecord| SeededSelector::from_list(parameters, list.into_list()?);
        let selectors = selectors.into_iter().map(read).collect::<Option<_>>()?;
        (stored.fits(parameters)).then_some(PortableDigit::Stored(stored, selectors))
    }
}
