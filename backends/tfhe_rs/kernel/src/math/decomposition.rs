//! The keyswitch's balanced decomposition, term for term the same as tfhe's.
//!
//! Terms lie in [-B/2, B/2] and have mean zero.

use tfhe::core_crypto::prelude::{DecompositionBaseLog, DecompositionLevelCount, SignedDecomposer};

use crate::Gadget;

/// Rounds `value` to the gadget's precision, for [`take_term`] to consume.
#[inline(always)]
pub(crate) fn round(gadget: Gadget, value: u64) -> i64 {
    let base_log = DecompositionBaseLog(gadget.base_log as usize);
    let decomposer = SignedDecomposer::new(base_log, DecompositionLevelCount(gadget.levels));
    decomposer.init_decomposer_state(value) as i64
}

/// Removes the lowest term from `rest`, and returns it.
#[inline(always)]
pub(crate) fn take_term(gadget: Gadget, rest: &mut i64) -> i64 {
    let base_log = gadget.base_log;
    let low = *rest & ((1 << base_log) - 1);
    let high = *rest >> base_log;
    // Carry above B/2. At exactly B/2, the next term's top bit breaks the tie.
    let carry = ((((low - 1) | high) & low) as u64 >> (base_log - 1)) as i64;
    *rest = high + carry;
    low - (carry << base_log)
}
