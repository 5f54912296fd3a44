//! Tracks a bound on each word's noise at run time. docs/internals/noise.md has the rules.
//!
//! The walk does it all, with only `max` and `+` on variances, so the compiler can
//! predict each refresh, and a simulation makes the same ones.

use super::{Digit, Run, Word};
use crate::network::{Node, Output};

/// A bound that holds of any point of the torus.
pub(super) const UNKNOWN_VARIANCE: f64 = 1.0;

impl Run<'_> {
    /// `cggi.join` that tracks noise. The digits have the variance `own`, or `adds` more
    /// than the words that they hold as data. Those are refreshed if that passes `limit`.
    pub fn tracking_join(
        &self,
        digits: &[&Digit],
        own: f64,
        adds: f64,
        limit: Option<f64>,
    ) -> Word {
        let carried = loudest(digits.iter().map(|digit| digit.carried));
        let bound = carried.map_or(own, |carried| own.max(carried + adds));
        let word = self.bounded_join(digits, bound);
        if limit.is_none_or(|limit| bound <= limit) {
            return word;
        }
        let refresh = |(given, joined): (&&Digit, &Digit)| match given.carried {
            Some(_) => self.refresh(joined),
            None => joined.clone(),
        };
        let digits = digits.iter().zip(word.digits()).map(refresh);
        Word::new(digits, own.max(self.refreshed_variance()))
    }
}

pub(crate) fn check_tracking(own: f64, adds: f64, limit: Option<f64>) -> Result<(), String> {
    match [own, adds]
        .into_iter()
        .chain(limit)
        .find(|each| !(0.0..).contains(each))
    {
        Some(variance) => Err(format!("it has the variance {variance}")),
        None => Ok(()),
    }
}

/// The greatest bound, if there is any.
pub(super) fn loudest(bounds: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    bounds.flatten().reduce(f64::max)
}

/// For each output, the greatest bound among the digits that it can hold as data.
pub(super) fn carried_by_outputs(
    nodes: &[Node],
    outputs: &[Output],
    digits: &[&Digit],
) -> Vec<Option<f64>> {
    if digits.is_empty() {
        return vec![None; outputs.len()];
    }
    let mut carried = Vec::with_capacity(nodes.len());
    for node in nodes {
        let bound = match *node {
            Node::Embed(digit) => digits[digit as usize].carried,
            _ => loudest(node.sources().map(|source| carried[source as usize])),
        };
        carried.push(bound);
    }
    let of_output = |output: &Output| carried[output.node as usize];
    outputs.iter().map(of_output).collect()
}
