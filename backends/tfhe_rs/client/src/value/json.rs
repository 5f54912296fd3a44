//! Values and types as JSON.

use std::collections::HashSet;
use std::fmt;

use num_bigint::BigInt;
use serde::de::{Deserializer, Error as _, MapAccess, Visitor};
use serde_json::json;
use serde_json::value::RawValue;

use super::real::float_text;
use super::{Given, Real, Value, fixed_text, parse_integer};
use crate::{Error, Result, Type};

/// The limit of `serde_json`, which does not apply it to text that it skips.
const MAX_DEPTH: usize = 128;

/// A JSON value whose numbers have lost no digit. A string may stand for a number, since
/// a writer whose numbers are doubles has no other way to give a wide one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Json {
    /// A number, `true`, `false` or `null`, as it was written.
    Literal(String),
    /// A string.
    String(String),
    /// A list.
    List(Vec<Json>),
    /// An object, in which no name comes twice.
    Object(Vec<(String, Json)>),
}

impl Json {
    /// Reads JSON text.
    pub fn parse(text: &str) -> Result<Self> {
        let json = serde_json::from_str(text).and_then(|raw| Self::of(raw, 0));
        json.map_err(|error| Error::Argument(format!("this is not JSON: {error}")))
    }

    fn of(raw: &RawValue, depth: usize) -> serde_json::Result<Self> {
        if depth > MAX_DEPTH {
            return Err(serde_json::Error::custom("it is nested too deeply"));
        }
        let (text, inner) = (raw.get(), |raw| Self::of(raw, depth + 1));
        Ok(match text.chars().next() {
            Some('"') => Self::String(serde_json::from_str(text)?),
            Some('[') => {
                let items = serde_json::from_str::<Vec<_>>(text)?.into_iter();
                Self::List(items.map(inner).collect::<Result<_, _>>()?)
            }
            Some('{') => {
                let pairs = serde_json::Deserializer::from_str(text).deserialize_map(Pairs)?;
                let pairs = pairs.into_iter().map(|(key, raw)| Ok((key, inner(raw)?)));
                Self::Object(pairs.collect::<serde_json::Result<_>>()?)
            }
            _ => Self::Literal(text.into()),
        })
    }
}

/// A map would keep only the last of two values with one name.
struct Pairs;

impl<'de> Visitor<'de> for Pairs {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut pairs, mut keys) = (Vec::new(), HashSet::new());
        while let Some((key, raw)) = map.next_entry::<String, _>()? {
            if !keys.insert(key.clone()) {
                return Err(A::Error::custom(format!("{key:?} is given twice")));
            }
            pairs.push((key, raw));
        }
        Ok(pairs)
    }
}

impl Given for &Json {
    fn integer(&self) -> Option<BigInt> {
        match self {
            Json::Literal(text) | Json::String(text) => (text.parse::<bool>().ok())
                .map(|truth| u8::from(truth).into())
                .or_else(|| parse_integer(text)),
            _ => None,
        }
    }

    fn real(&self) -> Option<Real> {
        match self {
            Json::Literal(text) => Real::parse(text),
            _ => None,
        }
    }

    fn text(&self) -> Option<String> {
        match self {
            Json::String(text) => Some(text.clone()),
            _ => None,
        }
    }

    fn items(&self) -> Option<impl ExactSizeIterator<Item = Self>> {
        match self {
            Json::List(items) => Some(items.iter()),
            _ => None,
        }
    }

    fn fields(&self) -> Option<Vec<(String, Self)>> {
        match self {
            Json::Object(pairs) => Some(pairs.iter().map(|(k, v)| (k.clone(), v)).collect()),
            _ => None,
        }
    }

    fn quote(&self) -> String {
        match self {
            Json::Literal(text) => text.clone(),
            Json::String(text) => string(text),
            Json::List(_) => "a list".into(),
            Json::Object(_) => "an object".into(),
        }
    }
}

/// Every control character is escaped, so that the text is safe on a terminal.
fn string(text: &str) -> String {
    let escape = |each: char| match each.is_control() {
        true => format!("\\u{:04x}", u32::from(each)),
        false => each.into(),
    };
    json!(text).to_string().chars().map(escape).collect()
}

impl Value {
    /// JSON that is read back as the same value.
    pub fn to_json(&self) -> String {
        match self {
            Self::Integer(value) => value.to_string(),
            Self::Float(value, width) if value.is_finite() => float_text(*value, *width),
            Self::Float(value, _) => string(&value.to_string().to_lowercase()),
            Self::Fixed(raw, fraction) => fixed_text(raw, *fraction),
            Self::Text(text) | Self::Member(text) => string(text),
            Self::Bytes(bytes) => match str::from_utf8(bytes) {
                Ok(text) if !text.contains(char::is_control) => string(text),
                _ => {
                    let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                    format!(r#"{{"hex": "{digits}"}}"#)
                }
            },
            Self::Date(date) => string(&date.to_string()),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(Self::to_json).collect();
                format!("[{}]", items.join(", "))
            }
            Self::Record(fields) => {
                let field = |(name, value): &(String, Self)| string(name) + ": " + &value.to_json();
                let fields: Vec<_> = fields.iter().map(field).collect();
                format!("{{{}}}", fields.join(", "))
            }
        }
    }
}

impl Type {
    /// A description from which to build a form or a class. Each has a `kind`. The ends of
    /// a range are strings, since they may be too wide for a double.
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Integer(width, signedness) => {
                let range = signedness.range(*width);
                json!({
                    "kind": "integer", "width": width, "signedness": signedness,
                    "min": range.start().to_string(), "max": range.end().to_string(),
                })
            }
            Self::Float(width) => json!({"kind": "float", "width": width}),
            Self::Fixed(width, signedness, fraction) => {
                let range = signedness.range(*width);
                json!({
                    "kind": "fixed", "width": width, "signedness": signedness, "fraction": fraction,
                    "min": fixed_text(range.start(), *fraction),
                    "max": fixed_text(range.end(), *fraction),
                })
            }
            Self::Quantized(width, signedness, grid) => {
                let range = signedness.range(*width);
                json!({
                    "kind": "quantized", "width": width, "scale": grid.scale, "offset": grid.offset,
                    "min": grid.point(range.start()).to_string(),
                    "max": grid.point(range.end()).to_string(),
                })
            }
            Self::Text(capacity) => json!({"kind": "text", "capacity": capacity}),
            Self::Bytes(capacity) => json!({"kind": "bytes", "capacity": capacity}),
            Self::Date => json!({"kind": "date"}),
            Self::Enum(width, _, members) => {
                json!({"kind": "enum", "width": width, "name": members.name, "names": members.names})
            }
            Self::Array(size, element) => {
                json!({"kind": "array", "size": size, "element": element.to_json()})
            }
            Self::Rows(size, element) => {
                json!({"kind": "rows", "size": size, "element": element.to_json()})
            }
            Self::Record(record) => {
                let field =
                    |(name, ty): &(String, Self)| json!({"name": name, "type": ty.to_json()});
                let fields: Vec<_> = record.fields.iter().map(field).collect();
                json!({"kind": "record", "name": record.name, "fields": fields})
            }
        }
    }
}
