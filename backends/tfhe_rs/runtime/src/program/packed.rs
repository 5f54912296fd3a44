//! Packed lookups, stores and wide sums as a program file has them, with their typing rules.

use serde::Deserialize;

use super::format::Type::{self, Addends, Int, Ints, Selector, Wide, Words};
use crate::Parameters;
use crate::lookup::{Axis, Lookup, Store};
use crate::wide_sum::{TermAxis, Terms, WideSum, listed, strided};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LookupRecord {
    axes: Vec<Axis>,
    offsets: Vec<i64>,
    variance: f64,
    #[serde(default)]
    adds: f64,
    #[serde(default)]
    limit: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoreRecord {
    axes: Vec<Axis>,
    offsets: Vec<i64>,
    variance: f64,
    adds: f64,
    limit: Option<f64>,
    value_limit: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SumRecord {
    parts: Vec<PartRecord>,
    signed: bool,
    fresh: Vec<f64>,
    digits: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PartRecord {
    axes: Vec<AxisRecord>,
    signed_values: bool,
    signed_weights: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum AxisRecord {
    Strided(u64, i64, i64),
    Listed(Vec<i64>, Vec<i64>),
}

impl LookupRecord {
    pub fn lookup(&self) -> Lookup<'_> {
        Lookup {
            axes: &self.axes,
            offsets: &self.offsets,
            variance: self.variance,
            adds: self.adds,
            limit: self.limit,
        }
    }

    pub fn fits(&self, operands: &[Type], results: &[Type]) -> Result<bool, String> {
        let &[
            Ints(width, _) | Words(width, _),
            Int(..=u64::BITS),
            ref selectors @ ..,
        ] = operands
        else {
            return Ok(false);
        };
        self.lookup().check(selectors.len())?;
        Ok(selectors.iter().all(|&ty| ty == Selector)
            && results == [Words(width, self.offsets.len())])
    }
}

impl StoreRecord {
    pub fn store(&self) -> Store<'_> {
        Store {
            axes: &self.axes,
            offsets: &self.offsets,
            variance: self.variance,
            adds: self.adds,
            limit: self.limit,
            value_limit: self.value_limit,
        }
    }

    pub fn fits(&self, operands: &[Type], results: &[Type]) -> Result<bool, String> {
        let &[
            table @ Words(width, _),
            Int(..=u64::BITS),
            Words(own, count),
            ref selectors @ ..,
        ] = operands
        else {
            return Ok(false);
        };
        self.store().check(selectors.len(), (count, own == width))?;
        Ok(selectors.iter().all(|&ty| ty == Selector) && results == [table])
    }
}

impl SumRecord {
    pub fn with_sum<T>(&self, body: impl FnOnce(&WideSum<'_>) -> T) -> T {
        let axes = (self.parts.iter()).map(|part| part.axes.iter().map(AxisRecord::axis).collect());
        let axes: Vec<Vec<_>> = axes.collect();
        let parts = self.parts.iter().zip(&axes).map(|(part, axes)| Terms {
            axes,
            signed_values: part.signed_values,
            signed_weights: part.signed_weights,
        });
        body(&WideSum {
            parts: &parts.collect::<Vec<_>>(),
            signed: self.signed,
            fresh: &self.fresh,
            digits: &self.digits,
        })
    }

    pub fn fits(
        &self,
        operands: &[Type],
        results: &[Type],
        parameters: &Parameters,
    ) -> Result<bool, String> {
        let &[Int(width), ref parts @ ..] = operands else {
            return Ok(false);
        };
        let widths = parts.chunks(5).map(|part| match *part {
            [
                Addends(values, _),
                Ints(weights, _),
                Int(..=u64::BITS) | Ints(..=u64::BITS, _),
                Int(..=u64::BITS),
                Int(..=u64::BITS),
            ] => Some([values, weights]),
            _ => None,
        });
        let Some(widths) = widths.collect::<Option<Vec<_>>>() else {
            return Ok(false);
        };
        self.with_sum(|sum| sum.check(width, &widths, parameters))?;
        Ok(results == [Wide(width)])
    }
}

impl AxisRecord {
    fn axis(&self) -> TermAxis<'_> {
        match self {
            Self::Strided(count, value, weight) => strided(*count, *value, *weight),
            Self::Listed(values, weights) => listed(values, weights),
        }
    }
}
