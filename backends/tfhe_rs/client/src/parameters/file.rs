//! The JSON form of a parameter set, before it is validated.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Gadget;

pub(super) const KIND: &str = "scytale-parameters";
pub(super) const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ParameterFile {
    pub kind: String,
    pub version: u32,
    pub name: String,
    pub description: String,
    pub digit_width: u32,
    pub log2_failure_target: f64,
    pub lwe_dimension: usize,
    pub glwe_dimension: usize,
    pub polynomial_size: usize,
    pub lwe_noise_std_dev: f64,
    pub glwe_noise_std_dev: f64,
    pub keyswitch: Gadget,
    pub bootstrap: Gadget,
    pub selector: Gadget,
    pub trace: Gadget,
    pub scheme_switch: Gadget,
    pub split_trace_steps: u32,
    /// A set of the standard secret leaves this key out, of its file and its hash.
    #[serde(default = "standard_block_size", skip_serializing_if = "is_standard")]
    pub lwe_block_size: usize,
}

fn standard_block_size() -> usize {
    1
}

fn is_standard(block_size: &usize) -> bool {
    *block_size == standard_block_size()
}

impl ParameterFile {
    pub fn gadgets(&self) -> [(&'static str, Gadget); 5] {
        [
            ("keyswitch", self.keyswitch),
            ("bootstrap", self.bootstrap),
            ("selector", self.selector),
            ("trace", self.trace),
            ("scheme_switch", self.scheme_switch),
        ]
    }

    /// The compiler computes the same hash, so the order here is a file format.
    pub fn content_hash(&self) -> [u8; 32] {
        let mut numbers = vec![
            f64::from(self.digit_width),
            self.log2_failure_target,
            self.lwe_dimension as f64,
            self.glwe_dimension as f64,
            self.polynomial_size as f64,
            self.lwe_noise_std_dev,
            self.glwe_noise_std_dev,
        ];
        for (_, gadget) in self.gadgets() {
            numbers.extend([gadget.levels as f64, f64::from(gadget.base_log)]);
        }
        numbers.push(f64::from(self.split_trace_steps));
        if !is_standard(&self.lwe_block_size) {
            numbers.push(self.lwe_block_size as f64);
        }

        let mut hasher = Sha256::new();
        for number in numbers {
            hasher.update(number.to_le_bytes());
        }
        hasher.finalize().into()
    }
}
