//! The server key, in the form that evaluators compute with.

mod expansion;

use crate::entities::GadgetMatrices;
use crate::math::memory::Buffer;
use crate::{ConversionPlan, ConversionPlans, InstructionSet, Parameters};

/// What a server needs to bootstrap a client's digits. It holds no secret in
/// the clear, and every thread's [`Evaluator`](crate::Evaluator) shares it.
pub struct ServerKey {
    pub(crate) parameters: Parameters,
    /// What the spectra are ordered for, and so what evaluators run on.
    pub(crate) instructions: InstructionSet,
    /// For each bit of the ring secret and each level, n + 1 integers.
    pub(crate) keyswitch: Buffer<u32>,
    /// A selector of each bit of the small secret.
    pub(crate) bootstrap: GadgetMatrices,
    pub(crate) trace: Vec<AutomorphismKey>,
    /// The first of those again, all split, if a plan asks for them.
    pub(crate) exact_trace: Vec<AutomorphismKey>,
    pub(crate) scheme_switch: GadgetMatrices,
    /// k encryptions of zero, for a [`Randomizer`](crate::Randomizer).
    pub(crate) zeros: GadgetMatrices,
    pub(crate) plans: ConversionPlans,
}

/// Brings an accumulator back under the ring secret after X → X^`exponent`.
pub(crate) struct AutomorphismKey {
    pub exponent: usize,
    /// If present, the key is split at this bit, and each row of `matrix` has
    /// the high part of a ciphertext followed by the low part.
    pub low_bits: Option<u32>,
    pub matrix: GadgetMatrices,
}

impl ServerKey {
    /// The set that this key belongs to.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// The keys that split a block of `plan`.
    pub(crate) fn splitting(&self, plan: ConversionPlan) -> &[AutomorphismKey] {
        match plan.exact_splits {
            true => &self.exact_trace,
            false => &self.trace,
        }
    }
}
