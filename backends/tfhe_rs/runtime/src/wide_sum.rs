//! Wide sums as plain data.

use std::ops::RangeInclusive;

use scytale_client::ensure;
use scytale_client::lwe::WidePlan;

use crate::Parameters;

/// The widest sum, and the widest element of one.
pub(crate) const MAX_SUM_WIDTH: u32 = u128::BITS;
/// The most terms in one part of a sum.
const MAX_TERMS: u64 = 1 << 30;
/// Bounds a stride or an offset, so that no address overflows. No array is this long.
const MAX_DISTANCE: u64 = 1 << 32;
const MAX_AXES: usize = 64;

/// The constant part of a `bulk.wide_sum`.
#[derive(Clone, Copy, Debug)]
pub struct WideSum<'a> {
    /// One for each array of addends, with its weights.
    pub parts: &'a [Terms<'a>],
    /// Whether a wider word gets the sum's sign.
    pub signed: bool,
    /// The compiler's plan of windows if every addend is fresh. It may be empty.
    pub fresh: &'a [f64],
    /// Its plan for any other addends.
    pub digits: &'a [f64],
}

/// The terms of one part: a weight times an addend, for each point of the axes.
#[derive(Clone, Copy, Debug)]
pub struct Terms<'a> {
    /// The outermost comes first.
    pub axes: &'a [TermAxis<'a>],
    /// Whether the addends are in two's complement.
    pub signed_values: bool,
    /// Whether the weights are.
    pub signed_weights: bool,
}

/// See [`strided`] and [`listed`].
#[derive(Clone, Copy, Debug)]
pub enum TermAxis<'a> {
    /// See [`strided`].
    Strided(u64, i64, i64),
    /// See [`listed`].
    Listed(&'a [i64], &'a [i64]),
}

/// So many points, which step evenly through the addends and through the weights.
pub const fn strided(count: u64, value_stride: i64, weight_stride: i64) -> TermAxis<'static> {
    TermAxis::Strided(count, value_stride, weight_stride)
}

/// A point for each pair of offsets.
pub const fn listed<'a>(values: &'a [i64], weights: &'a [i64]) -> TermAxis<'a> {
    TermAxis::Listed(values, weights)
}

impl TermAxis<'_> {
    fn count(self) -> u64 {
        match self {
            Self::Strided(count, ..) => count,
            Self::Listed(values, _) => values.len() as u64,
        }
    }

    /// The offsets of one point: its addend's, and its weight's.
    fn point(self, index: u64) -> [i64; 2] {
        match self {
            Self::Strided(_, value, weight) => {
                [value, weight].map(|stride| stride.saturating_mul(index as i64))
            }
            Self::Listed(values, weights) => [values, weights].map(|list| list[index as usize]),
        }
    }

    /// The least and the greatest offset into the addends (`side` 0) or the weights (1).
    fn span(self, side: usize) -> RangeInclusive<i64> {
        let step = match self {
            Self::Strided(count, ..) => count.saturating_sub(1).max(1),
            Self::Listed(..) => 1,
        };
        let offsets = || {
            (0..self.count())
                .step_by(step as usize)
                .map(|at| self.point(at)[side])
        };
        offsets().min().unwrap_or(0)..=offsets().max().unwrap_or(0)
    }
}

impl Terms<'_> {
    pub(crate) fn count(self) -> u64 {
        (self.axes.iter()).fold(1, |count, axis| count.saturating_mul(axis.count()))
    }

    /// The least and the greatest offset of a term's addend (`side` 0) or weight (1).
    pub(crate) fn span(self, side: usize) -> RangeInclusive<i64> {
        let spans = self.axes.iter().map(|axis| axis.span(side));
        spans.fold(0..=0, |all, one| {
            all.start() + one.start()..=all.end() + one.end()
        })
    }

    /// Visits the positions of each term's addend and weight, which must lie in their arrays.
    pub(crate) fn for_each(self, [value, weight]: [i64; 2], visit: &mut impl FnMut(usize, usize)) {
        let Some((axis, axes)) = self.axes.split_first() else {
            return visit(value as usize, weight as usize);
        };
        for [values, weights] in (0..axis.count()).map(|index| axis.point(index)) {
            Self { axes, ..self }.for_each([value + values, weight + weights], visit);
        }
    }

    fn check(self) -> Result<(), String> {
        ensure!(
            self.axes.len() <= MAX_AXES,
            "a sum has more than {MAX_AXES} axes"
        );
        for axis in self.axes {
            if let TermAxis::Listed(values, weights) = axis {
                let (values, weights) = (values.len(), weights.len());
                ensure!(
                    values == weights,
                    "an axis lists {values} addends and {weights} weights"
                );
            }
            ensure!(
                axis.count() <= MAX_TERMS && self.count() <= MAX_TERMS,
                "a sum has more than {MAX_TERMS} terms"
            );
            let ends = [0, 1].map(|side| <[_; 2]>::from(axis.span(side).into_inner()));
            ensure!(
                (ends.as_flattened().iter()).all(|end| end.unsigned_abs() <= MAX_DISTANCE),
                "a sum reaches further than any array is long"
            );
        }
        Ok(())
    }
}

/// The plans of a sum that has been checked.
pub(crate) struct Plans {
    pub fresh: Option<WidePlan>,
    pub digits: WidePlan,
}

impl WideSum<'_> {
    /// `widths` are those of each part's addends and weights.
    pub(crate) fn check(
        self,
        width: u32,
        widths: &[[u32; 2]],
        parameters: &Parameters,
    ) -> Result<Plans, String> {
        let (expected, found) = (self.parts.len(), widths.len());
        ensure!(
            found == expected,
            "a sum of {expected} parts has operands for {found}"
        );
        for (part, &[values, weights]) in self.parts.iter().zip(widths) {
            ensure!(
                values <= MAX_SUM_WIDTH && weights <= u64::BITS,
                "a sum has addends of {values} bits and weights of {weights}, \
                 but the limits are {MAX_SUM_WIDTH} and 64"
            );
            part.check()?;
        }
        let plan = |numbers| {
            let plan = WidePlan::from_numbers(parameters, numbers);
            (plan.filter(|plan| plan.layout().width() == width))
                .ok_or_else(|| format!("a plan does not fit a sum of {width} bits"))
        };
        let fresh = Some(self.fresh).filter(|numbers| !numbers.is_empty());
        Ok(Plans {
            fresh: fresh.map(plan).transpose()?,
            digits: plan(self.digits)?,
        })
    }
}
