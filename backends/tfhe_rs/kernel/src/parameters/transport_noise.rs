//! Bounds on the noise that arises outside any program, and that the compiler
//! therefore never sees. All are variances on the unit torus.

use crate::Parameters;

impl Parameters {
    /// The noise of a digit from the client key.
    pub fn fresh_variance(&self) -> f64 {
        self.glwe_noise_std_dev().powi(2)
    }

    /// The noise of a digit from the public key: one fresh error, and two inner
    /// products of fresh errors with at most kN ones.
    pub fn public_key_variance(&self) -> f64 {
        (2 * self.mask_len() + 1) as f64 * self.fresh_variance()
    }

    /// What each of `count` digits gains when they are packed together.
    pub fn packing_variance(&self, count: usize) -> f64 {
        // A coefficient keeps the error of every step of its own trace, and of
        // two steps, on average, of each other's.
        let steps = (self.polynomial_size().ilog2() as usize + 2 * count) as f64;
        // Copies of one digit have one error, so amplitudes add.
        let traces = count as f64 * steps * self.automorphism_variance();
        traces + self.digit_len() as f64 * rounding_variance(u32::BITS)
    }

    /// Noise this small cannot move a failure rate off its target: it is 2^-16
    /// of what a full digit can bear, and the compiler's model has a margin of
    /// more than 2^-5 on every term.
    pub fn negligible_variance(&self) -> f64 {
        let threshold = (-1.0 - f64::from(self.digit_width())).exp2();
        let exponent = -self.log2_failure_target() * std::f64::consts::LN_2;
        threshold.powi(2) / (2.0 * exponent.max(1.0)) / 16f64.exp2()
    }

    /// One step of the trace: its key's noise, what its gadget drops, and twice
    /// tfhe's fit for the error of the FFT.
    fn automorphism_variance(&self) -> f64 {
        let gadget = self.trace();
        let (levels, base_squared) = (gadget.levels as f64, 4f64.powi(gadget.base_log as i32));
        let (k, size) = (self.glwe_dimension() as f64, self.polynomial_size() as f64);
        let key = levels * (base_squared + 2.0) / 12.0 * k * size * self.fresh_variance();
        let dropped = (k * size + 1.0) * rounding_variance(gadget.levels as u32 * gadget.base_log);
        let fft = 0.00705 * base_squared / 4f64.powi(f64::MANTISSA_DIGITS as i32)
            * (levels * k).powf(1.01827)
            * k.powf(1.22003)
            * size.powf(2.22003);
        key + dropped + 2.0 * fft
    }
}

/// The error of keeping the top `bits` of a uniform value.
fn rounding_variance(bits: u32) -> f64 {
    0.25f64.powi(bits as i32) / 12.0
}
