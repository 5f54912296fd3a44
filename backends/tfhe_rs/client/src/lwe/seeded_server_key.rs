//! The server key, in the form that a client makes and sends.

use super::SeededList;
use crate::{Gadget, Parameters};

/// A server key with seeds in place of its masks. Unlike the expanded key it
/// is exact, and means the same in every process: it is the form to send.
#[derive(Clone)]
pub struct SeededServerKey {
    pub(super) parameters: Parameters,
    pub(super) keyswitch: SeededList<u32>,
    pub(super) bootstrap: SeededList,
    pub(super) trace: SeededList,
    pub(super) scheme_switch: SeededList,
}

impl SeededServerKey {
    /// The inverse of [`Self::parts`], if each list has the set's length.
    pub fn from_parts(
        parameters: &Parameters,
        keyswitch: SeededList<u32>,
        [bootstrap, trace, scheme_switch]: [SeededList; 3],
    ) -> Option<Self> {
        let (k, size) = (parameters.glwe_dimension(), parameters.polynomial_size());
        let holds = |list: &SeededList, gadget: Gadget, rows: usize| {
            list.bodies.len() == gadget.levels * rows * size
        };
        let fits = keyswitch.bodies.len() == parameters.keyswitch().levels * k * size
            && holds(
                &bootstrap,
                parameters.bootstrap(),
                parameters.lwe_dimension() * (k + 1),
            )
            && holds(&trace, parameters.trace(), size.ilog2() as usize * k)
            && holds(&scheme_switch, parameters.scheme_switch(), k * k);
        fits.then(|| Self {
            parameters: parameters.clone(),
            keyswitch,
            bootstrap,
            trace,
            scheme_switch,
        })
    }

    /// The keyswitch key, then the bootstrap, trace and scheme switch keys.
    pub fn parts(&self) -> (&SeededList<u32>, [&SeededList; 3]) {
        (
            &self.keyswitch,
            [&self.bootstrap, &self.trace, &self.scheme_switch],
        )
    }

    /// The set that this key belongs to.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }
}

/// The automorphisms of the trace, in order: 3, 5, 9, …, N + 1.
pub fn trace_exponents(parameters: &Parameters) -> impl Iterator<Item = usize> {
    (1..=parameters.polynomial_size().ilog2()).map(|step| (1 << step) + 1)
}
