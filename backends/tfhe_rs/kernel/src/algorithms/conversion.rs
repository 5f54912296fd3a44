//! From a rotated test vector to the selector of one bit.

use std::iter::zip;

use super::bit_extraction::extract_bit;
use super::gadget_product::Multiplier;
use super::scheme_switch::switch_scheme;
use super::trace::Tracer;
use crate::entities::Shape;
use crate::math::memory::Buffer;
use crate::{Accumulator, Parameters, Selector, ServerKey};

/// The scratch space of conversions.
pub(crate) struct Converter {
    pub tracer: Tracer,
    /// The selector before its transform: k + 1 accumulators a level.
    rows: Buffer<u64>,
}

impl Converter {
    pub fn new(parameters: &Parameters) -> Self {
        let rows = parameters.selector().levels * (parameters.glwe_dimension() + 1);
        Self {
            tracer: Tracer::new(parameters),
            rows: Buffer::zeroed(rows * parameters.accumulator_len()),
        }
    }

    /// The selector of the bit `depth` places below the digit's top one.
    pub fn convert(
        &mut self,
        rotated: &Accumulator,
        depth: u32,
        key: &ServerKey,
        multiplier: &mut Multiplier,
    ) -> Selector {
        let gadget = key.parameters().selector();
        let rows_per_level = key.parameters().glwe_dimension() + 1;
        let row_len = rotated.data.len();

        let levels = self.rows.chunks_exact_mut(rows_per_level * row_len);
        for (level, (rows, weight)) in zip(levels, gadget.weights()).enumerate() {
            let (mask_rows, last_row) = rows.split_at_mut(rows.len() - row_len);
            key.instructions.run(
                #[inline(always)]
                || extract_bit(last_row, rotated, depth, level, weight),
            );
            self.tracer.trace(last_row, &key.trace, multiplier);
            switch_scheme(mask_rows, last_row, key.scheme_switch.get(0), multiplier);
        }
        Selector(multiplier.transform(Shape::square(gadget, rows_per_level), &self.rows))
    }
}
