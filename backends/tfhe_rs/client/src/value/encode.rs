//! Checks a user's value against a type, and gives each port's elements.

use std::fmt::Arguments;
use std::ops::RangeInclusive;

use num_bigint::BigInt;

use super::{Date, Given, Real, fixed_text, float_bits, pack_bytes, parse_integer};
use crate::{Enumeration, Error, Grid, Record, Result, Signedness, Type, ensure};

/// An error quotes at most so many characters of a value.
const MAX_QUOTED: usize = 100;

/// What one port has been given so far.
#[derive(Clone, Default)]
struct Column {
    elements: Vec<BigInt>,
    warning: Option<String>,
}

impl Column {
    fn push(&mut self, element: impl Into<BigInt>) {
        self.elements.push(element.into());
    }
}

impl Type {
    /// Checks the shape and the ranges of the argument `name`, and gives each port's
    /// elements. [`Int::from_signed`](crate::Int::from_signed) makes the bits of one.
    /// The unused rows of a table are zeros.
    ///
    /// Also gives a warning for each port in which a number was clipped to the range of its
    /// [`Grid`].
    pub fn encode(
        &self,
        name: &str,
        value: &impl Given,
    ) -> Result<(Vec<Vec<BigInt>>, Vec<String>)> {
        let mut ports = vec![Column::default(); self.ports()];
        (self.append(format_args!("{name}"), value, &mut ports)).map_err(Error::Argument)?;
        let warnings = ports.iter_mut().filter_map(|port| port.warning.take());
        let warnings = warnings.collect();
        Ok((ports.into_iter().map(|x| x.elements).collect(), warnings))
    }

    fn append(
        &self,
        name: Arguments<'_>,
        value: &impl Given,
        ports: &mut [Column],
    ) -> Result<(), String> {
        let place = Place {
            ty: self,
            name,
            value,
        };
        match self {
            Self::Integer(width, signedness) => ports[0].push(place.integer(*width, *signedness)?),
            Self::Float(width) => ports[0].push(place.float(*width)?),
            Self::Fixed(width, signedness, fraction) => {
                ports[0].push(place.fixed(*width, *signedness, *fraction)?);
            }
            Self::Quantized(width, signedness, grid) => {
                place.quantize(&signedness.range(*width), *grid, &mut ports[0])?;
            }
            Self::Text(capacity) | Self::Bytes(capacity) => {
                let packed = pack_bytes(&place.string(*capacity)?, *capacity);
                packed.into_iter().for_each(|byte| ports[0].push(byte));
            }
            Self::Date => ports[0].push(place.date()?.to_bits()),
            Self::Enum(_, _, members) => ports[0].push(members.code(place.member(members)?)),
            Self::Array(size, element) => {
                let noun = match self.dimensions().1 {
                    Self::Record(Record { name: None, .. }) => "struct",
                    Self::Record(_) => "record",
                    _ => "value",
                };
                let items = value.items().filter(|items| items.len() == *size);
                let mismatch = || place.miscount(&format!("a list of {}", count(*size, noun)));
                element.append_each(name, items.ok_or_else(mismatch)?, ports)?;
            }
            Self::Rows(capacity, element) => {
                let items = value.items().filter(|items| items.len() <= *capacity);
                let mismatch =
                    || place.miscount(&format!("a list of up to {}", count(*capacity, "row")));
                let items = items.ok_or_else(mismatch)?;
                ports[0].push(items.len());
                element.append_each(name, items, &mut ports[1..])?;
                for (port, length) in ports.iter_mut().zip(self.lengths()) {
                    port.elements.resize(length, BigInt::ZERO);
                }
            }
            Self::Record(record) => place.record(record, ports)?,
        }
        Ok(())
    }

    fn append_each(
        &self,
        name: Arguments<'_>,
        items: impl Iterator<Item = impl Given>,
        ports: &mut [Column],
    ) -> Result<(), String> {
        let mut items = items.enumerate();
        items.try_for_each(|(at, item)| self.append(format_args!("{name}[{at}]"), &item, ports))
    }
}

/// What was given for an argument, or for an element or a field of one.
struct Place<'a, G> {
    ty: &'a Type,
    name: Arguments<'a>,
    value: &'a G,
}

impl<G: Given> Place<'_, G> {
    fn quote(&self) -> String {
        abridge(&self.value.quote())
    }

    fn mismatch(&self, expected: &str) -> String {
        let (name, found) = (self.name, self.quote());
        format!("argument {name} must be {expected}, not {found}")
    }

    fn miscount(&self, expected: &str) -> String {
        let name = self.name;
        match self.value.items().map(|items| items.len()) {
            Some(found) => format!("argument {name} must be {expected}, not a list of {found}"),
            None => self.mismatch(expected),
        }
    }

    fn out_of_range(&self, range: &str) -> String {
        let (found, Self { name, ty, .. }) = (self.quote(), self);
        format!("{found} is out of range for argument {name}: {ty} takes {range}")
    }

    fn integer(&self, width: u32, signedness: Signedness) -> Result<BigInt, String> {
        let integer = (self.value.integer()).ok_or_else(|| self.mismatch("an integer"))?;
        let range = signedness.range(width);
        if !range.contains(&integer) {
            let [least, most] = [range.start(), range.end()].map(|end| abridge(&end.to_string()));
            return Err(self.out_of_range(&format!("{least} to {most}")));
        }
        Ok(integer)
    }

    fn real(&self) -> Result<Real, String> {
        // Text comes before integers, which have no negative zero.
        (self.value.real())
            .or_else(|| Real::parse(&self.value.text()?))
            .or_else(|| Some(Real::Decimal(self.value.integer()?, 0)))
            .ok_or_else(|| self.mismatch("a number"))
    }

    fn float(&self, width: u32) -> Result<u64, String> {
        let bits = (self.real()?.to_f64()).and_then(|value| float_bits(value, width));
        bits.ok_or_else(|| {
            let most = match width {
                16 => 65504.0,
                32 => f32::MAX.into(),
                _ => f64::MAX,
            };
            self.out_of_range(&format!("sizes up to {most:.4e}, and inf"))
        })
    }

    fn fixed(&self, width: u32, signedness: Signedness, fraction: u32) -> Result<BigInt, String> {
        let range = signedness.range(width);
        let raw = self.real()?.to_fixed(fraction);
        raw.filter(|raw| range.contains(raw)).ok_or_else(|| {
            let [least, most] =
                [range.start(), range.end()].map(|end| abridge(&fixed_text(end, fraction)));
            self.out_of_range(&format!("{least} to {most}"))
        })
    }

    fn quantize(
        &self,
        range: &RangeInclusive<BigInt>,
        grid: Grid,
        port: &mut Column,
    ) -> Result<(), String> {
        let value = self.real()?.to_f64().filter(|value| value.is_finite());
        let nearest = grid.nearest(value.ok_or_else(|| self.mismatch("a finite number"))?);
        if !range.contains(&nearest) && port.warning.is_none() {
            // It leaves out the value, so that many rows give one warning, and no secret to a log.
            let [least, most] = [range.start(), range.end()].map(|end| grid.point(end));
            let name = self.name;
            port.warning = Some(format!(
                "argument {name} was clipped to its range, {least:?} to {most:?}"
            ));
        }
        port.push(nearest.clamp(range.start().clone(), range.end().clone()));
        Ok(())
    }

    fn string(&self, capacity: usize) -> Result<Vec<u8>, String> {
        let bytes = (self.value.text().map(String::into_bytes)).or_else(|| self.value.bytes());
        let bytes = match self.ty {
            Type::Text(_) => (bytes.filter(|bytes| str::from_utf8(bytes).is_ok()))
                .ok_or_else(|| self.mismatch("text"))?,
            _ => (bytes.or_else(|| self.listed_bytes()).or_else(|| self.hex()))
                .ok_or_else(|| self.mismatch("bytes"))?,
        };
        let Self { name, ty, .. } = self;
        ensure!(
            bytes.len() <= capacity,
            "{} is too long for argument {name}: it has {}, and {ty} holds {capacity}",
            self.quote(),
            count(bytes.len(), "byte")
        );
        Ok(bytes)
    }

    fn listed_bytes(&self) -> Option<Vec<u8>> {
        let items = self.value.items()?;
        items.map(|item| item.integer()?.try_into().ok()).collect()
    }

    /// Reads `{"hex": "00ff"}`.
    fn hex(&self) -> Option<Vec<u8>> {
        let [(key, digits)] = &self.value.fields()?[..] else {
            return None;
        };
        let digits = digits.text().filter(|_| key == "hex")?;
        let digits = digits.chars().map(|digit| digit.to_digit(16));
        let digits = digits.collect::<Option<Vec<_>>>()?;
        let byte = |pair: &[u32]| Some((pair[0] << 4 | pair.get(1)?) as u8);
        digits.chunks(2).map(byte).collect()
    }

    fn date(&self) -> Result<Date, String> {
        let text = self.value.date().or_else(|| self.value.text());
        (text.and_then(|text| text.trim().parse().ok()))
            .ok_or_else(|| self.mismatch("a date, such as 2024-02-29"))
    }

    /// The position of a member that is given by its name or by its value.
    fn member(&self, members: &Enumeration) -> Result<usize, String> {
        let Enumeration { names, values, .. } = members;
        let find = |list: &[String], text: &str| list.iter().position(|each| each == text);
        let by_number = |number: BigInt| match values.is_empty() {
            true => (0..names.len()).find(|&at| number == members.code(at).into()),
            false => find(values, &number.to_string()),
        };
        let by_text = |text: String| {
            // Python writes a member as `Tier.GOLD`.
            let bare = text.strip_prefix(&format!("{}.", members.name));
            (find(names, &text).or_else(|| find(values, &text)))
                .or_else(|| find_name(names.iter(), bare.unwrap_or(&text)))
                .or_else(|| by_number(parse_integer(&text)?))
        };
        let found = match (self.value.member(), self.value.text()) {
            (Some(name), _) => find(names, &name),
            (None, Some(text)) => by_text(text),
            (None, None) => self.value.integer().and_then(by_number),
        };
        found.ok_or_else(|| self.mismatch(&format!("one of {}", abridge(&names.join(", ")))))
    }

    fn record(&self, record: &Record, mut ports: &mut [Column]) -> Result<(), String> {
        let (fields, name) = (&record.fields, self.name);
        let mut append = |(field, ty): &(String, Type), item: &G| {
            let own = ports.split_off_mut(..ty.ports());
            let own = own.expect("each field has its ports");
            ty.append(format_args!("{name}.{field}"), item, own)
        };
        let items = (self.value.items()).filter(|items| items.len() == fields.len());
        if let Some(given) = self.value.fields() {
            // Other names are skipped, as the other columns of a table are.
            let find = |field| find_name(given.iter().map(|(key, _)| key), field);
            let found: Vec<_> = fields.iter().map(|(field, _)| find(field)).collect();
            let Some(missing) = found.iter().position(Option::is_none) else {
                let mut pairs = fields.iter().zip(found.into_iter().flatten());
                return pairs.try_for_each(|(field, at)| append(field, &given[at].1));
            };
            ensure!(
                items.is_some() && (self.value.is_tuple() || record.is_tuple()),
                "there is no value for argument {name}.{}",
                fields[missing].0
            );
        }
        let items = items.ok_or_else(|| {
            let names: Vec<_> = fields.iter().map(|(name, _)| &name[..]).collect();
            let (length, names) = (count(fields.len(), "field"), abridge(&names.join(", ")));
            self.miscount(&format!("a list of {length} ({names})"))
        })?;
        (fields.iter().zip(items)).try_for_each(|(field, item)| append(field, &item))
    }
}

/// The position of this very name, or else of the only one that differs just in case.
fn find_name<'a>(names: impl Iterator<Item = &'a String> + Clone, name: &str) -> Option<usize> {
    names.clone().position(|each| each == name).or_else(|| {
        let lower = name.to_lowercase();
        let mut alike = (names.enumerate()).filter(|(_, each)| each.to_lowercase() == lower);
        alike.next().filter(|_| alike.next().is_none()).map(|x| x.0)
    })
}

/// As in `1,000 values`.
fn count(number: usize, noun: &str) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn abridge(text: &str) -> String {
    let characters: Vec<_> = text.chars().collect();
    if characters.len() <= MAX_QUOTED {
        return text.into();
    }
    let start = String::from_iter(&characters[..MAX_QUOTED - 20]);
    let end = String::from_iter(&characters[characters.len() - 17..]);
    format!("{start}...{end}")
}
