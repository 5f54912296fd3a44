//! From an accumulator of a constant μ to one level of a selector.
//!
//! A level has a row of −Sᵢ·μ for each polynomial Sᵢ of the secret, and then μ
//! itself. With μ = b − Σ aⱼ·Sⱼ, row i is −b·Sᵢ + Σ aⱼ·SⱼSᵢ. The first term is b
//! put in the i-th place of a mask, and the key encrypts the products SⱼSᵢ.

use super::gadget_product::Multiplier;
use crate::entities::GadgetMatrix;

/// Fills the k accumulators of `rows` from the level's `last_row`.
pub(crate) fn switch_scheme(
    rows: &mut [u64],
    last_row: &[u64],
    key: GadgetMatrix<'_>,
    multiplier: &mut Multiplier,
) {
    let size = multiplier.polynomial_size();
    let (mask, body) = last_row.split_at(last_row.len() - size);
    rows.fill(0);
    for (index, row) in rows.chunks_exact_mut(last_row.len()).enumerate() {
        row[index * size..][..size].copy_from_slice(body);
    }
    multiplier.add_product(rows, mask, key, &[]);
}
