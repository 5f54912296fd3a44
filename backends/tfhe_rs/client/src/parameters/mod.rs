//! Parameter sets.

mod conversion;
mod file;
mod gadget;
mod noise;
mod security;
mod validation;

use std::sync::Arc;

use serde::{Serialize, Serializer};

pub use conversion::{ConversionPlan, ConversionPlans};
use file::ParameterFile;
pub use gadget::Gadget;
pub use validation::ParameterError;

/// A parameter set that the kernel can run. It has 128 bits of security unless it
/// came from [`Self::insecure_from_json`]. Clones are cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameters(Arc<ParameterFile>);

/// A method for each of these keys of the file.
macro_rules! getters {
    ($($(#[$doc:meta])* $key:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        pub fn $key(&self) -> $type {
            self.0.$key
        }
    )*};
}

impl Parameters {
    /// Reads the text of a parameter file.
    pub fn from_json(text: &str) -> Result<Self, ParameterError> {
        let parameters = Self::insecure_from_json(text)?;
        parameters.check_security().map(|()| parameters)
    }

    /// The same for a set of any strength. Whoever makes a key or encrypts under it
    /// must call [`Self::check_security`], unless it is for a test.
    pub fn insecure_from_json(text: &str) -> Result<Self, ParameterError> {
        let file = serde_json::from_str(text)?;
        validation::validate(&file)?;
        Ok(Self(Arc::new(file)))
    }

    /// Text that [`Self::from_json`] reads back.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a set has only names and finite numbers")
    }

    /// What users call the set.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The SHA-256 of the set's numbers. Sets with equal hashes can share keys
    /// and programs, whatever their names.
    pub fn content_hash(&self) -> [u8; 32] {
        self.0.content_hash()
    }

    getters! {
        /// τ, the number of bits in a full digit of an argument or a result.
        digit_width: u32,
        /// The log2 of the probability with which one bootstrap may fail.
        log2_failure_target: f64,
        /// n, the size of the small secret, and the CMUXes in a blind rotation.
        lwe_dimension: usize,
        /// Each block of so many bits of the small secret has at most one set. It is 1 for the
        /// standard, binary secret.
        lwe_block_size: usize,
        /// k, the number of polynomials in the ring secret.
        glwe_dimension: usize,
        /// N, the number of coefficients of an accumulator.
        polynomial_size: usize,
        /// The noise of encryptions under the small secret, on the unit torus.
        lwe_noise_std_dev: f64,
        /// The noise of encryptions under the ring secret, on the unit torus.
        glwe_noise_std_dev: f64,
        /// The gadget of the switch from the ring secret to the small one.
        keyswitch: Gadget,
        /// The gadget of the blind rotation.
        bootstrap: Gadget,
        /// The gadget of the selectors that a circuit bootstrap makes.
        selector: Gadget,
        /// The gadget of the trace's automorphism keys.
        trace: Gadget,
        /// The gadget of the scheme switch.
        scheme_switch: Gadget,
        /// How many of the trace's last steps use the split FFT.
        split_trace_steps: u32,
    }

    /// θ: a blind rotation moves in steps of 2^θ coefficients, so that one
    /// rotation serves every level of a selector.
    pub fn theta(&self) -> u32 {
        self.selector().levels.next_power_of_two().ilog2()
    }

    /// A fresh bit has the phase bit / 2^this, and files depend on it. It is a little finer
    /// than a selector's gadget, which lets a server choose one of fewer, wider levels.
    pub fn fresh_scale(&self) -> u32 {
        (self.selector().bits() + 2).min(u64::BITS - 1)
    }

    /// Whether a server can make selectors of fresh bits with no bootstrap. It can on every
    /// shipped set. This takes a fraction of a millisecond.
    pub fn expands_fresh_bits(&self) -> bool {
        ConversionPlans::new(self).expansion.is_some()
    }

    /// The widest digit whose values a blind rotation can tell apart at all.
    /// Noise usually sets a lower limit.
    pub fn max_bootstrap_width(&self) -> u32 {
        self.polynomial_size().ilog2() + 1 - self.theta()
    }

    /// A bound on the variance that encrypting or compressing gives a digit: 2^-16
    /// of what it can bear. The compiler's noise model reserves this much, and
    /// refuses a set that would need more.
    pub fn transport_variance(&self) -> f64 {
        let threshold = (-1.0 - f64::from(self.digit_width())).exp2();
        let exponent = -self.log2_failure_target() * std::f64::consts::LN_2;
        threshold.powi(2) / (2.0 * exponent.max(1.0)) / 16f64.exp2()
    }

    /// The number of 64-bit integers in a digit.
    pub fn digit_len(&self) -> usize {
        self.mask_len() + 1
    }

    /// kN, the length of the mask of a digit and of an accumulator.
    pub fn mask_len(&self) -> usize {
        self.glwe_dimension() * self.polynomial_size()
    }

    /// The number of 64-bit integers in an accumulator.
    pub fn accumulator_len(&self) -> usize {
        self.mask_len() + self.polynomial_size()
    }
}

impl Serialize for Parameters {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}
