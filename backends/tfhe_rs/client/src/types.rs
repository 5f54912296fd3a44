//! The types of arguments and results, as the source declares them.
//!
//! A program works on ports, each an integer or an array of them. A struct has a
//! port for each of its integer fields, and an array of structs has an array for
//! each. The ports' paths say how they go together.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::bundle::label;
use crate::value::length_bytes;
use crate::{Encoding, Enumeration, Grid, Part, Port, Signedness};

/// One step from a declared argument or result towards one of its ports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Step {
    /// The name of the whole, and after that of a field.
    Name(String),
    /// Any element of an array.
    Element,
}

/// What a value looks like to the one who gives or gets it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Type {
    /// So many bits, and how they are read.
    Integer(u32, Signedness),
    /// An IEEE float of so many bits.
    Float(u32),
    /// An integer, and how many of its bits come after the point.
    Fixed(u32, Signedness, u32),
    /// An integer, and the real numbers that it stands for.
    Quantized(u32, Signedness, Grid),
    /// Up to so many bytes of UTF-8.
    Text(usize),
    /// Up to so many bytes.
    Bytes(usize),
    /// A day of the calendar.
    Date,
    /// An integer, and the members that it has the codes of.
    Enum(u32, Signedness, Enumeration),
    /// So many elements.
    Array(usize, Box<Type>),
    /// Up to so many elements. The first port says how many.
    Rows(usize, Box<Type>),
    /// Named fields.
    Record(Record),
}

/// A struct, a dataclass or a tuple.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// The name of its type, if the source gives one.
    pub name: Option<String>,
    /// Its fields, in order.
    pub fields: Vec<(String, Type)>,
}

impl Record {
    /// Whether its fields are known by position, and their names are only numbers.
    pub fn is_tuple(&self) -> bool {
        self.name.as_deref() == Some("tuple")
    }
}

/// An argument or a result as the source has it, with a struct's fields together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declaration<'a> {
    /// Its name in the source.
    pub name: &'a str,
    /// Its type.
    pub ty: Type,
    /// A port for each leaf of that type, and for a table's row count.
    pub ports: &'a [Port],
}

impl<'a> Declaration<'a> {
    /// Groups the arguments or the results of a program. A port whose path does not
    /// fit those of its neighbours stands alone.
    pub fn group(ports: &'a [Port]) -> Vec<Self> {
        let alone = |port: &'a Port| Self {
            name: &port.name,
            ty: port.ty(),
            ports: std::slice::from_ref(port),
        };
        let groups = ports.chunk_by(|one, next| one.path.first() == next.path.first());
        let declare = |ports: &'a [Port]| match (ports[0].path.first(), Type::of_whole(ports)) {
            (Some(Step::Name(name)), Some(ty)) => vec![Self { name, ty, ports }],
            _ => ports.iter().map(alone).collect(),
        };
        groups.flat_map(declare).collect()
    }
}

impl Port {
    /// Its own type, whether or not it is a field.
    pub fn ty(&self) -> Type {
        self.ty_within(&self.shape)
    }

    fn ty_within(&self, shape: &[usize]) -> Type {
        let (width, signedness) = (self.width, self.signedness);
        let element = match &self.encoding {
            None | Some(Encoding::Rows) => Type::Integer(width, signedness),
            Some(Encoding::Float) => Type::Float(width),
            // A real number has one reading, so a signless one is signed.
            Some(Encoding::Fixed { fraction }) => match signedness {
                Signedness::Unsigned => Type::Fixed(width, signedness, *fraction),
                _ => Type::Fixed(width, Signedness::Signed, *fraction),
            },
            Some(Encoding::Quantized(grid)) => match signedness.reads_signed(width) {
                true => Type::Quantized(width, Signedness::Signed, *grid),
                false => Type::Quantized(width, Signedness::Unsigned, *grid),
            },
            Some(Encoding::Text { capacity }) => Type::Text(*capacity),
            Some(Encoding::Bytes { capacity }) => Type::Bytes(*capacity),
            Some(Encoding::Date) => Type::Date,
            Some(Encoding::Enum(members)) => Type::Enum(width, signedness, members.clone()),
        };
        let is_string = matches!(element, Type::Text(_) | Type::Bytes(_));
        let shape = &shape[..shape.len().saturating_sub(is_string.into())];
        shape
            .iter()
            .rfold(element, |ty, &size| Type::Array(size, ty.into()))
    }
}

impl Part {
    /// Its port, with a path that starts from the piece: `items[3]`, then `price`.
    /// So the fields of one piece are grouped, and those of two are not.
    pub fn piece(&self) -> Port {
        let mut port = self.port.clone();
        if let [Step::Name(name), rest @ ..] = &self.port.path[..] {
            let start = Step::Name(label(name, &self.index));
            port.path = match rest.strip_prefix(&vec![Step::Element; self.index.len()][..]) {
                Some(fields) => [&[start], fields].concat(),
                None => Vec::new(),
            };
        }
        port
    }
}

impl Type {
    /// The type of ports whose paths start with the same name.
    fn of_whole(ports: &[Port]) -> Option<Self> {
        match ports {
            [count, columns @ ..] if count.counts_rows() && !columns.is_empty() => {
                match Self::of(columns, 1, 0)? {
                    Self::Array(capacity, element) => Some(Self::Rows(capacity, element)),
                    _ => None,
                }
            }
            _ => Self::of(ports, 1, 0),
        }
    }

    /// The type of ports that share `steps` steps, of which `rank` are into arrays.
    fn of(ports: &[Port], steps: usize, rank: usize) -> Option<Self> {
        let first = &ports[0];
        let is_alike = |one: &Port, other: &Port| one.path.get(steps) == other.path.get(steps);
        match first.path.get(steps) {
            None => (ports.len() == 1).then(|| first.ty_within(&first.shape[rank..])),
            Some(Step::Element) => {
                let size = first.shape.get(rank)?;
                let fits = |port| is_alike(first, port) && port.shape.get(rank) == Some(size);
                ports.iter().all(fits).then_some(())?;
                Some(Self::Array(
                    *size,
                    Self::of(ports, steps + 1, rank + 1)?.into(),
                ))
            }
            Some(Step::Name(_)) => {
                let field = |ports: &[Port]| match ports[0].path.get(steps)? {
                    Step::Name(name) => Some((name.clone(), Self::of(ports, steps + 1, rank)?)),
                    Step::Element => None,
                };
                let fields = ports.chunk_by(is_alike).map(field);
                Some(Self::Record(Record {
                    name: first.records.get(steps - rank - 1).cloned(),
                    fields: fields.collect::<Option<_>>()?,
                }))
            }
        }
    }

    /// The sizes of its arrays, outermost first, and what the innermost holds.
    pub fn dimensions(&self) -> (Vec<usize>, &Self) {
        let (mut shape, mut ty) = (Vec::new(), self);
        while let Self::Array(size, element) | Self::Rows(size, element) = ty {
            shape.push(*size);
            ty = element;
        }
        (shape, ty)
    }

    /// The type of what so many leading indices select. A table has no pieces.
    pub fn piece(&self, depth: usize) -> Option<&Self> {
        (0..depth).try_fold(self, |ty, _| match ty {
            Self::Array(_, element) => Some(&**element),
            _ => None,
        })
    }

    /// The number of its ports.
    pub fn ports(&self) -> usize {
        match self {
            Self::Array(_, element) => element.ports(),
            Self::Rows(_, element) => 1 + element.ports(),
            Self::Record(record) => record.fields.iter().map(|(_, ty)| ty.ports()).sum(),
            _ => 1,
        }
    }

    /// The number of elements in each of its ports.
    pub fn lengths(&self) -> Vec<usize> {
        let times =
            |size: usize, element: &Self| element.lengths().into_iter().map(move |x| x * size);
        match self {
            Self::Text(capacity) | Self::Bytes(capacity) => {
                vec![capacity + length_bytes(*capacity)]
            }
            Self::Array(size, element) => times(*size, element).collect(),
            Self::Rows(size, element) => std::iter::once(1).chain(times(*size, element)).collect(),
            Self::Record(record) => (record.fields.iter())
                .flat_map(|(_, ty)| ty.lengths())
                .collect(),
            _ => vec![1],
        }
    }
}

/// As in `{price: ui8, flags: ui1[2]}[4]`, or `Sale{item: str<16>, day: date}[up to 100]`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(width, Signedness::Signless) => write!(f, "i{width}"),
            Self::Integer(width, Signedness::Signed) => write!(f, "si{width}"),
            Self::Integer(width, Signedness::Unsigned) => write!(f, "ui{width}"),
            Self::Float(width) => write!(f, "f{width}"),
            Self::Fixed(width, signedness, fraction) => {
                let whole = width.saturating_sub(*fraction);
                match signedness {
                    Signedness::Unsigned => write!(f, "ufixed<{whole}, {fraction}>"),
                    _ => write!(f, "fixed<{whole}, {fraction}>"),
                }
            }
            Self::Quantized(width, signedness, Grid { scale, offset }) => {
                let integer = Self::Integer(*width, *signedness);
                write!(f, "real<{offset:?} + {scale:?} * {integer}>")
            }
            Self::Text(capacity) => write!(f, "str<{capacity}>"),
            Self::Bytes(capacity) => write!(f, "bytes<{capacity}>"),
            Self::Date => write!(f, "date"),
            Self::Enum(_, _, members) => write!(f, "enum {}", members.name.escape_debug()),
            Self::Array(..) => {
                let (shape, element) = self.dimensions();
                write!(f, "{element}{}", label("", &shape))
            }
            Self::Rows(capacity, row) => {
                let (shape, element) = row.dimensions();
                write!(f, "{element}[up to {capacity}]{}", label("", &shape))
            }
            Self::Record(record) if record.is_tuple() => {
                let fields = record.fields.iter().map(|(_, ty)| ty.to_string());
                write!(f, "({})", fields.collect::<Vec<_>>().join(", "))
            }
            Self::Record(Record { name, fields }) => {
                let name = name.as_deref().unwrap_or_default().escape_debug();
                let fields = fields.iter().map(|(name, ty)| format!("{name}: {ty}"));
                write!(f, "{name}{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }
        }
    }
}
