//! Puts the arguments of a call together, from several parties' files.

use std::iter::zip;

use crate::bundle::label;
use crate::ensure;
use crate::table::pad_column;
use crate::{Bundle, Error, Int, KeyIdentity, Part, Port, Result, Role, Row, Scalar, Signature};

impl Signature {
    /// An argument, or with `index` a piece of one, from its elements. Those of a
    /// table's column are its rows in use.
    pub fn part(&self, name: &str, index: &[usize], elements: Vec<Scalar>) -> Result<Part> {
        let place = self.locate(name, index).map_err(Error::Argument)?;
        let mut port = self.arguments[place.argument].without_prediction();
        port.shape.drain(..index.len());
        if index.is_empty() && self.row_count_of(place.argument).is_some() {
            port.shape[0] = port.shape[0].min(elements.len() / port.row_length().max(1));
        }
        let part = Part {
            port,
            index: index.to_vec(),
            elements,
        };
        part.check().map_err(Error::Argument)?;
        Ok(part)
    }

    /// The arguments of one call. `own` is what the server supplies, and each
    /// bundle comes with a name for errors to quote.
    ///
    /// Parts of `own` and of argument bundles go where their names say. The
    /// secret parts of result bundles then fill, in order, the secret arguments
    /// or pieces of them that are still open. A gap or an overlap is an error,
    /// and a bundle of a call that failed gives its [`Error::Check`].
    pub fn join(&self, bundles: &[(&str, &Bundle)], own: &[Part]) -> Result<Row> {
        (bundles.iter()).try_for_each(|(_, bundle)| bundle.check_succeeded())?;
        self.try_join(bundles, own).map_err(Error::Argument)
    }

    fn try_join(&self, bundles: &[(&str, &Bundle)], own: &[Part]) -> Result<Row, String> {
        // A public array may be huge. It has one slot, unless it comes element by element.
        let slots = |port: &Port| {
            let is_listed = |part: &Part| part.port.name == port.name && !is_whole_array(part);
            match port.secret || own.iter().any(is_listed) {
                true => vec![None; port.length()],
                false => vec![None; port.length().min(1)],
            }
        };
        let mut call = Call {
            signature: self,
            slots: self.arguments.iter().map(slots).collect(),
            cursor: Place::default(),
            rows: vec![None; self.arguments.len()],
            key: bundles.first().map(|(_, bundle)| bundle.identity()),
        };
        let with_role = |role| (bundles.iter()).filter(move |(_, bundle)| bundle.role() == role);
        for part in own {
            part.check()?;
            call.put_by_name(part, "the server")?;
        }
        for &(source, bundle) in with_role(Role::Arguments) {
            for part in bundle.parts() {
                call.put_by_name(part, source)
                    .map_err(|reason| format!("{source}: {reason}"))?;
            }
        }
        for &(source, bundle) in with_role(Role::Results) {
            for part in bundle.parts().iter().filter(|part| part.port.secret) {
                call.put_in_order(part, rows_in_use(bundle, part), source)
                    .map_err(|reason| format!("{source}: {reason}"))?;
            }
        }
        call.finish()
    }

    fn locate(&self, name: &str, index: &[usize]) -> Result<Place, String> {
        let argument = self.arguments.iter().position(|port| port.name == name);
        let argument = argument
            .ok_or_else(|| format!("{} has no argument {}", self.name, label(name, &[])))?;
        let port = &self.arguments[argument];
        let within = index.len() <= port.shape.len()
            && index.iter().zip(&port.shape).all(|(at, size)| at < size);
        ensure!(
            within,
            "there is no {}: {name} is {}",
            label(name, index),
            describe(port, &port.shape)
        );
        let padded = index.iter().chain(std::iter::repeat(&0));
        let element = zip(&port.shape, padded).fold(0, |offset, (size, at)| offset * size + at);
        Ok(Place { argument, element })
    }
}

/// The public row count of the table that a result is a column of.
fn rows_in_use(results: &Bundle, column: &Part) -> Option<usize> {
    let table = column.port.path.first()?;
    let mut counts = (results.parts().iter()).filter(|part| part.port.counts_rows());
    let count = counts.find(|part| part.port.path.first() == Some(table))?;
    read_count(count.elements.first()?)
}

fn is_whole_array(part: &Part) -> bool {
    matches!(part.elements[..], [Scalar::Array(_)])
}

fn read_count(count: &Scalar) -> Option<usize> {
    Some((count.as_public()?.unsigned().try_into()).unwrap_or(usize::MAX))
}

/// An argument's position, and an element's in row-major order.
#[derive(Clone, Copy, Default)]
struct Place {
    argument: usize,
    element: usize,
}

struct Call<'a> {
    signature: &'a Signature,
    /// Each element that has been given, and by whom.
    slots: Vec<Vec<Option<(&'a Scalar, &'a str)>>>,
    /// No secret element before this is open.
    cursor: Place,
    /// For the count of each table, how many rows its secret columns came with.
    rows: Vec<Option<usize>>,
    key: Option<&'a KeyIdentity>,
}

impl<'a> Call<'a> {
    fn put_by_name(&mut self, part: &'a Part, source: &'a str) -> Result<(), String> {
        let place = self.signature.locate(&part.port.name, &part.index)?;
        self.put(part, None, source, place, part.index.len())
    }

    fn put_in_order(
        &mut self,
        part: &'a Part,
        rows: Option<usize>,
        source: &'a str,
    ) -> Result<(), String> {
        if part.elements.is_empty() {
            return Ok(());
        }
        let surplus = || format!("no secret argument is left for {}", part.label());
        let place = self.next_open().ok_or_else(surplus)?;
        let port = &self.signature.arguments[place.argument];
        let depth = port.shape.len().saturating_sub(part.port.shape.len());
        self.put(part, rows, source, place, depth)
    }

    fn next_open(&mut self) -> Option<Place> {
        loop {
            let Place { argument, element } = self.cursor;
            let secret = self.signature.arguments.get(argument)?.secret;
            match self.slots[argument].get(element).filter(|_| secret) {
                Some(None) => return Some(self.cursor),
                Some(Some(_)) => self.cursor.element += 1,
                None => (self.cursor.argument, self.cursor.element) = (argument + 1, 0),
            }
        }
    }

    /// Fills the piece that has `depth` indices and contains `place`. `rows` says how many
    /// of the part's rows are in use, if it is a column of a table.
    fn put(
        &mut self,
        part: &'a Part,
        rows: Option<usize>,
        source: &'a str,
        place: Place,
        depth: usize,
    ) -> Result<(), String> {
        let port = &self.signature.arguments[place.argument];
        let (mut given, mut shape) = (part.port.clone(), port.shape[depth..].to_vec());
        if let (Some(rows), Some(size)) = (rows, given.shape.first_mut()) {
            *size = rows.min(*size);
        }
        let count = (self.signature.row_count_of(place.argument)).filter(|_| port.secret);
        if count.is_some() {
            ensure!(depth == 0, "{} must be given whole", label(&port.name, &[]));
            shape[0] = shape[0].min(given.shape.first().copied().unwrap_or(usize::MAX));
        }
        ensure!(
            (given.secret, given.width, &given.shape) == (port.secret, port.width, &shape),
            "{} is {}, but {} must be {}",
            part.label(),
            describe(&given, &given.shape),
            label(&port.name, &indices(port, place.element)[..depth]),
            describe(port, &port.shape[depth..])
        );
        ensure!(
            given.reads_like(port),
            "{} is {}, but {} must be {}",
            part.label(),
            given.ty().dimensions().1,
            label(&port.name, &[]),
            port.ty().dimensions().1
        );
        if let Some(count) = count {
            let rows = *self.rows[count].get_or_insert(shape[0]);
            let name = label(&port.name, &[]);
            ensure!(
                rows == shape[0],
                "{name} has {} rows, but its table has {rows}",
                shape[0]
            );
            self.slots[place.argument].truncate(given.length());
        }
        ensure!(
            !is_whole_array(part) || depth == 0 && self.slots[place.argument].len() <= 1,
            "{} is given as a whole array, so no piece of it can be",
            label(&port.name, &[])
        );
        let start = place.element - place.element % given.length().max(1);
        for (element, scalar) in (start..).zip(part.elements.iter().take(given.length())) {
            if let Some((_, earlier)) =
                self.slots[place.argument][element].replace((scalar, source))
            {
                let name = label(&port.name, &indices(port, element));
                return Err(format!("{name} is given twice: {earlier} has it too"));
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Row, String> {
        let arguments = zip(zip(&self.signature.arguments, self.slots), self.rows);
        let arguments = arguments.map(|((port, slots), rows)| {
            if let Some(rows) = rows {
                let stated = slots.first().and_then(|slot| read_count(slot.as_ref()?.0));
                ensure!(
                    stated.is_none_or(|stated| stated == rows),
                    "{} must be {rows}, the number of encrypted rows",
                    label(&port.name, &[])
                );
                return Ok(vec![Scalar::Public(Int::new(port.width, rows as u64))]);
            }
            if let Some(gap) = slots.iter().position(Option::is_none) {
                let whole = slots.iter().all(Option::is_none);
                let index = if whole {
                    Vec::new()
                } else {
                    indices(port, gap)
                };
                let secrecy = if port.secret { "secret" } else { "public" };
                return Err(format!(
                    "nothing gives the {secrecy} argument {}",
                    label(&port.name, &index)
                ));
            }
            let elements = slots.into_iter().flatten();
            let mut elements: Vec<_> = elements.map(|(scalar, _)| scalar.clone()).collect();
            if port.secret && elements.len() < port.length() {
                pad_column(&mut elements, port.length(), port.width, self.key);
            }
            Ok(elements)
        });
        arguments.collect()
    }
}

/// The indices of an element, from its row-major position.
fn indices(port: &Port, mut element: usize) -> Vec<usize> {
    let mut index = vec![0; port.shape.len()];
    for (at, &size) in index.iter_mut().zip(&port.shape).rev() {
        (element, *at) = (element / size.max(1), element % size.max(1));
    }
    index
}

/// Signedness is left out, since any will do.
fn describe(port: &Port, shape: &[usize]) -> String {
    let secrecy = if port.secret { "secret" } else { "public" };
    format!("{secrecy} {}", label(&format!("i{}", port.width), shape))
}
