//! Narrows a table to the rows that agree with its public selectors.

use super::Choice;
use crate::digit::Phase;
use crate::network::Table;

/// A table whose rows are spelled by its secret selectors alone.
pub struct NarrowedTable<'a, S> {
    selectors: Vec<S>,
    table: Table<'a>,
    /// For each row, its place in `table`.
    places: Vec<usize>,
}

impl<'a, S: Copy> NarrowedTable<'a, S> {
    /// Keeps the rows of `table` that agree with every public choice.
    pub fn new(table: Table<'a>, choices: &[Choice<S>]) -> Self {
        let mut selectors = Vec::with_capacity(choices.len());
        let mut places = vec![0];
        for (position, choice) in choices.iter().enumerate() {
            let first_set = match *choice {
                Choice::Public(false) => continue,
                Choice::Public(true) => 0,
                Choice::Secret(selector) => {
                    selectors.push(selector);
                    places.extend_from_within(..);
                    places.len() / 2
                }
            };
            for place in &mut places[first_set..] {
                *place |= 1 << position;
            }
        }
        Self {
            selectors,
            table,
            places,
        }
    }

    /// The secret selectors, lowest first.
    pub fn selectors(&self) -> &[S] {
        &self.selectors
    }

    /// The result if the secret selectors spell `row`.
    pub fn entry(&self, row: usize) -> Phase {
        self.table.digit.encode(self.table.rows[self.places[row]])
    }

    /// What its vertical packing costs.
    pub fn external_products(&self, polynomial_size: usize) -> u64 {
        table_cost(self.selectors.len(), polynomial_size)
    }
}

/// The external products of a table on this many secret selectors: log2 N of
/// them rotate an accumulator, and any others choose it in a tree.
pub(crate) fn table_cost(selectors: usize, polynomial_size: usize) -> u64 {
    let rotating = selectors.min(polynomial_size.ilog2() as usize);
    rotating as u64 + (1 << (selectors - rotating)) - 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::digit::folded;

    #[test]
    fn narrowing_agrees_with_indexing_for_every_mix_of_public_selectors() {
        let rows: Vec<u8> = (0..32).map(|row| (row * 7 + 3) % 32).collect();
        let table = Table {
            digit: folded(5, 6),
            rows: &rows,
        };
        for (row, public) in (0..32).flat_map(|row| (0..32u32).map(move |mask| (row, mask))) {
            let choices = [0, 1, 2, 3, 4].map(|position| match public >> position & 1 {
                0 => Choice::Secret(row >> position & 1),
                _ => Choice::Public(row >> position & 1 == 1),
            });
            let narrowed = NarrowedTable::new(table, &choices);
            let spelled = narrowed
                .selectors()
                .iter()
                .rfold(0, |row, bit| row << 1 | bit);
            assert_eq!(narrowed.entry(spelled), table.digit.encode(rows[row]));
            // With N = 4, most of these need a tree.
            let cost = [9, 5, 3, 2, 1, 0][public.count_ones() as usize];
            assert_eq!(narrowed.external_products(4), cost);
        }
    }
}
