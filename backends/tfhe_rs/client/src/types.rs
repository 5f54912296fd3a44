//! The types of arguments and results, as the source declares them.
//!
//! A program works on ports, each an integer or an array of them. A struct has a
//! port for each of its integer fields, and an array of structs has an array for
//! each. The ports' paths say how they go together.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::bundle::label;
use crate::{Part, Port, Signedness};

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
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// So many bits, and how they are read.
    Integer(u32, Signedness),
    /// So many elements.
    Array(usize, Box<Type>),
    /// Named fields, in order.
    Record(Vec<(String, Type)>),
}

/// An argument or a result as the source has it, with a struct's fields together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declaration<'a> {
    /// Its name in the source.
    pub name: &'a str,
    /// Its type.
    pub ty: Type,
    /// A port for each [`Type::Integer`] in that type.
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
        let groups =
            groups.flat_map(
                |ports| match (ports[0].path.first(), Type::of(ports, 1, 0)) {
                    (Some(Step::Name(name)), Some(ty)) => vec![Self { name, ty, ports }],
                    _ => ports.iter().map(alone).collect(),
                },
            );
        groups.collect()
    }
}

impl Port {
    /// Its own type, whether or not it is a field.
    pub fn ty(&self) -> Type {
        self.ty_within(&self.shape)
    }

    fn ty_within(&self, shape: &[usize]) -> Type {
        let element = Type::Integer(self.width, self.signedness);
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
                fields.collect::<Option<_>>().map(Self::Record)
            }
        }
    }

    /// The sizes of its arrays, outermost first, and what the innermost holds.
    pub fn dimensions(&self) -> (Vec<usize>, &Self) {
        let (mut shape, mut ty) = (Vec::new(), self);
        while let Self::Array(size, element) = ty {
            shape.push(*size);
            ty = element;
        }
        (shape, ty)
    }

    /// The type of what so many leading indices select.
    pub fn piece(&self, depth: usize) -> Option<&Self> {
        (0..depth).try_fold(self, |ty, _| match ty {
            Self::Array(_, element) => Some(&**element),
            _ => None,
        })
    }

    /// The number of its ports.
    pub fn ports(&self) -> usize {
        match self {
            Self::Integer(..) => 1,
            Self::Array(_, element) => element.ports(),
            Self::Record(fields) => fields.iter().map(|(_, field)| field.ports()).sum(),
        }
    }
}

/// As in `{price: ui8, flags: ui1[2]}[4]`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(width, Signedness::Signless) => write!(f, "i{width}"),
            Self::Integer(width, Signedness::Signed) => write!(f, "si{width}"),
            Self::Integer(width, Signedness::Unsigned) => write!(f, "ui{width}"),
            Self::Array(..) => {
                let (shape, element) = self.dimensions();
                write!(f, "{element}{}", label("", &shape))
            }
            Self::Record(fields) => {
                let fields = fields.iter().map(|(name, ty)| format!("{name}: {ty}"));
                write!(f, "{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }
        }
    }
}
